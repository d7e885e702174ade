//! The ways in which kernels describe their CPUs.

use tactus_platform::{Topology, cpu_list};

use crate::machines::*;

const FREQUENCY: &str = "cpufreq/cpuinfo_max_freq";

fn cores(tree: &Tree) -> String {
    let cores = tree.read().cores.into_iter().map(|core| cpu_list::format(&core.cpus));
    cores.collect::<Vec<_>>().join(" ")
}

#[test]
fn lists_are_read_as_typed_and_written_back_short() {
    let tidy = |text| cpu_list::parse(text).map(|cpus| cpu_list::format(&cpus));
    assert_eq!(tidy(" 8, 0 - 2,1-3,,8\r\n").unwrap(), "0-3,8");
    assert_eq!(tidy("\n").unwrap(), "");
    for wrong in ["3-1", "-1", "1-", "a", "0-8192", "1 2"] {
        assert_eq!(tidy(wrong), None, "{wrong}");
    }
}

#[test]
fn siblings_are_found_under_each_name_that_kernels_have_used() {
    for (file, values) in [
        ("core_cpus_list", "0,32=0,32 1=1"),
        ("thread_siblings_list", "0,32=0,32 1=1"),
        ("thread_siblings", "0,32=00000001,00000001 1=00000000,00000002"),
    ] {
        let tree = Tree::online("0-1,32").each(&format!("topology/{file}"), values);
        assert_eq!(cores(&tree), "0,32 1", "{file}");
    }
}

#[test]
fn siblings_with_different_core_ids_are_different_cores() {
    let tree = Tree::online("0-3").each("topology/thread_siblings_list", "0-1=0-1 2-3=2-3");
    assert_eq!(cores(&tree.each("topology/core_id", "0=0 1=1 2-3=0")), "0 1 2-3");
}

#[test]
fn offline_and_isolated_cpus_are_left_out() {
    let tree = Tree::online("1-2,4-6").each("online", "5=0");
    let tree = tree.each("topology/thread_siblings_list", "1=0-1 2=2-3");
    assert_eq!(cores(&tree.file("sys/devices/system/cpu/isolated", "6")), "1 2 4");
    let old = Tree::empty().each("topology/core_id", "0,2,10=0").each("crash_notes", "1=0");
    assert_eq!(cores(&old), "0 2 10");
}

#[test]
fn missing_or_garbled_files_give_a_flat_machine() {
    assert_eq!(Tree::online("0-3").read(), Topology::flat(4));
    assert_eq!(
        Tree::empty().file("sys/devices/system/cpu/present", "0-1").read(),
        Topology::flat(2)
    );
    let garbled = Tree::online("0-3")
        .each("topology/thread_siblings_list", "0-3=?")
        .each("topology/physical_package_id", "0-3=-1")
        .each(FREQUENCY, "0-1=<unknown> 2-3=0");
    assert_eq!(garbled.read(), Topology::flat(4));
    let error = Topology::from_sysroot(Tree::empty().0.path()).unwrap_err();
    assert!(error.to_string().contains("sys/devices/system/cpu"));
}

#[test]
fn packages_and_last_caches_are_numbered_from_zero() {
    let tree = Tree::online("0-5")
        .each("topology/physical_package_id", "0-3=36 4-5=8442")
        .each("cache/index0/shared_cpu_list", "0=0 1=1 2=2 3=3")
        .each("cache/index3/shared_cpu_list", "0-1=0-1")
        .each("cache/index3/shared_cpu_map", "2-3=0000000c");
    assert_eq!(grouped(&tree.read(), |core| core.package), "0-3; 4-5");
    assert_eq!(grouped(&tree.read(), |core| core.cache), "0-1; 2-3; 4-5");
}

#[test]
fn capacity_outranks_frequency_unless_it_is_the_same_everywhere() {
    let tree = Tree::online("0-3").each(FREQUENCY, "0-1=2000000 2-3=1800000");
    let tree = tree.each("cpu_capacity", "0-3=1024");
    assert_eq!(classes(&tree.read()), "2-3; 0-1");
    assert_eq!(classes(&tree.each("cpu_capacity", "0-1=400 2=1017").read()), "0-1; 2-3");
}

#[test]
fn a_small_step_parts_a_phones_clusters_but_not_a_pcs_favoured_cores() {
    let tree = Tree::online("0-5").each(FREQUENCY, "0-1=3000000 2-3=4500000 4-5=4800000");
    assert_eq!(classes(&tree.read()), "0-1; 2-3; 4-5");
    let pc = tree.each("acpi_cppc/highest_perf", "0-1=30 2-4=57 5=61").read();
    assert_eq!(classes(&pc), "0-1; 2-5");
    assert_eq!(pc.cores.iter().max_by_key(|core| core.rank).unwrap().cpus, [5]);
}

#[test]
fn amds_ranking_of_equal_cores_makes_no_classes() {
    let tree = Tree::online("0-3").each("acpi_cppc/highest_perf", "0=166 1=196 2=236 3=216");
    assert_eq!(classes(&tree.each(FREQUENCY, "0-3=4700000").read()), "0-3");
}

#[test]
fn intels_small_cores_are_known_by_name() {
    let tree = Tree::online("0-5").file("sys/devices/cpu_atom/cpus", "2-5");
    assert_eq!(classes(&tree.read()), "2-5; 0-1");
    let tree = tree.each(FREQUENCY, "0-1=4000000 2-3=3900000 4-5=2500000");
    assert_eq!(classes(&tree.read()), "4-5; 2-3; 0-1");
}

#[test]
fn a_cpu_with_no_figure_is_like_its_cluster() {
    let policy = |cpu| format!("sys/devices/system/cpu/cpufreq/policy{cpu}/cpuinfo_max_freq");
    let tree = Tree::online("0-7").file(&policy(0), "1700000").file(&policy(4), "2800000");
    assert_eq!(classes(&tree.read()), "0-3; 4-7");
    let tree = Tree::online("0-3").each("topology/cluster_id", "0-1=0 2-3=1");
    assert_eq!(classes(&tree.each(FREQUENCY, "0=1000 3=2000").read()), "0-1; 2-3");
}

#[test]
fn a_mask_keeps_only_its_cpus_and_their_classes_start_at_zero() {
    let tree = Tree::online("0-5").each("cpu_capacity", "0-1=200 2-3=700 4-5=1024");
    let tree = tree.file("proc/self/status", "Cpus_allowed:\t38\nCpus_allowed_list:\t3-5");
    assert_eq!(classes(&tree.read()), "3; 4-5");
}
