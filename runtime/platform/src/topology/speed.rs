//! Sorts Linux's CPUs into speed classes.

use std::fs;

use super::Cpu;
use super::sysfs::Sysfs;
use crate::cpu_list;

/// Files that measure a CPU's speed, best first. The first that differs between CPUs decides.
///
/// `acpi_cppc/highest_perf` is not one: on AMD it ranks equal cores, over a wide range.
const MEASURES: [&str; 3] = ["cpu_capacity", TOP_FREQUENCY, "acpi_cppc/nominal_perf"];
const TOP_FREQUENCY: &str = "cpufreq/cpuinfo_max_freq";
const FIRMWARE_RANK: &str = "acpi_cppc/highest_perf";

/// A PC's firmware lets its best cores boost up to 7% higher. Its kinds of core are further apart.
const PC_TOLERANCE: f64 = 1.10;
/// A phone has no favoured cores, and two of its clusters may be 5% apart.
const PHONE_TOLERANCE: f64 = 1.03;

/// Fills in each CPU's class and rank.
pub(super) fn classify(sysfs: &Sysfs, cpus: &mut [Cpu]) {
    let measures = MEASURES.iter().filter_map(|file| figures(sysfs, cpus, file));
    let mut measures = measures.filter(|figures| figures.iter().any(|&it| it != figures[0]));
    let speeds = measures.next().unwrap_or_else(|| vec![0; cpus.len()]);
    let ranks = figures(sysfs, cpus, FIRMWARE_RANK);
    let is_pc = ranks.is_some()
        || cpus.iter().any(|cpu| cpu.core != cpu.id)
        || figures(sysfs, cpus, "cpufreq/base_frequency").is_some();
    // Intel's hybrid chips name their small cores, whatever their frequency.
    let atoms = fs::read_to_string(sysfs.root.join("sys/devices/cpu_atom/cpus")).ok();
    let atoms = atoms.and_then(|list| cpu_list::parse(&list)).unwrap_or_default();
    let tolerance = if is_pc || !atoms.is_empty() { PC_TOLERANCE } else { PHONE_TOLERANCE };

    let mut order: Vec<_> =
        (0..cpus.len()).map(|at| (!atoms.contains(&cpus[at].id), speeds[at], at)).collect();
    order.sort_unstable();
    let classes = order.chunk_by(|&(was_big, slower, _), &(is_big, faster, _)| {
        was_big == is_big && faster as f64 <= slower as f64 * tolerance
    });
    for (class, members) in classes.enumerate() {
        for &(_, speed, at) in members {
            let rank = ranks.as_ref().map_or(0, |ranks| ranks[at]);
            (cpus[at].class, cpus[at].rank) = (class, rank << 32 | speed & 0xffff_ffff);
        }
    }
}

/// Every CPU's figure in `file`. One that has none takes that of a CPU which is known to be alike.
fn figures(sysfs: &Sysfs, cpus: &[Cpu], file: &str) -> Option<Vec<u64>> {
    let own = |cpu: usize| {
        // A copy may have lost the link from a CPU to its frequency policy.
        let policy = || format!("cpufreq/policy{cpu}/cpuinfo_max_freq");
        let figure = sysfs.number(&format!("cpu{cpu}/{file}"));
        let figure = figure.or_else(|| sysfs.number(&(file == TOP_FREQUENCY).then(policy)?));
        figure.filter(|&figure| figure > 0)
    };
    let cluster = |cpu: &Cpu| sysfs.number(&format!("cpu{}/topology/cluster_id", cpu.id));
    let known: Vec<_> = cpus.iter().map(|cpu| own(cpu.id)).collect();
    if known.iter().all(Option::is_none) {
        return None;
    }
    let groups: Vec<_> = cpus.iter().map(|cpu| (cpu.package, cluster(cpu))).collect();
    // A cluster's first CPU holds its policy, so the nearest one before is the best guess.
    let alike = |at: usize| {
        let others = (0..=at).rev().chain(at + 1..cpus.len());
        others.filter(|&other| groups[other] == groups[at]).find_map(|other| known[other])
    };
    (0..cpus.len()).map(alike).collect()
}
