//! Names and affinity.

use tactus_platform::{Priority, Role, ThreadSpec, Topology, run_as};

use crate::support::*;

fn pinned(role: Role) -> (ThreadSpec, usize) {
    let cpu = Topology::detect().cpus().pop().unwrap();
    (ThreadSpec { cpus: Some(vec![cpu]), ..ThreadSpec::new("pinned", role) }, cpu)
}

#[test]
fn a_background_thread_is_named_pinned_and_idle() {
    let (spec, cpu) = pinned(Role::Background);
    let (seen, report) = on(spec, || (status("Name:"), allowed_cpus(), schedule().0));
    assert_eq!(seen, ("pinned".into(), cpu.to_string(), IDLE));
    assert_eq!((report.cpus, report.priority, report.refused), (vec![cpu], Priority::Idle, None));
    assert!(report.context_switches.is_some());
}

#[test]
fn a_borrowed_thread_gets_its_cpus_and_priority_back() {
    let (before, (spec, cpu)) = ((allowed_cpus(), schedule()), pinned(Role::Audio));
    assert_eq!(run_as(spec, |_| allowed_cpus()), cpu.to_string());
    assert_eq!((allowed_cpus(), schedule()), before);
}

#[test]
fn a_pin_hides_no_core_from_its_thread_or_from_those_that_it_starts() {
    let ((machine, childs), _) = on(pinned(Role::Coordinator).0, || {
        (Topology::detect(), on(at(Priority::Normal), allowed_cpus).0)
    });
    assert_eq!((machine, childs), (Topology::detect(), allowed_cpus()));
}
