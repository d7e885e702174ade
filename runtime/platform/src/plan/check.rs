//! Refuses wishes that a machine cannot meet.

use super::{Cores, Reserve, ThreadConfig};
use crate::{Priority, Role, Topology, cpu_list};

/// A wish that cannot be met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {cause}")]
pub struct PlanError {
    /// The setting, as a file names it: `audio.cores`.
    pub key: String,
    /// What is wrong with it, and the nearest valid choice.
    pub cause: String,
}

impl ThreadConfig {
    /// The most workers, and the most background threads, that can be asked for.
    pub const MOST_THREADS: usize = 1023;
    /// The smallest and largest stacks, in bytes.
    pub const STACK_SIZES: std::ops::RangeInclusive<usize> = 256 << 10..=1 << 30;

    pub(super) fn check(&self, topology: &Topology) -> Result<(), PlanError> {
        let refuse = |key: &str, cause| Err(PlanError { key: key.into(), cause });
        let (usable, most) = (topology.cpus(), Self::MOST_THREADS);
        if let Some(count) = self.workers.filter(|&count| count > most) {
            return refuse("workers", format!("is {count}; there can be at most {most} workers"));
        }
        if let Some(count) = self.background_threads.filter(|count| !(1..=most).contains(count)) {
            return refuse("background.threads", format!("is {count}, and must be 1 to {most}"));
        }
        if let Some(Reserve::Cpus(cpus)) = &self.reserved_cores {
            if let Some(cause) = missing_cpu(cpus, &usable) {
                return refuse("reserved_cores", cause);
            }
            if topology.cores.iter().all(|core| core.cpus.iter().any(|cpu| cpus.contains(cpu))) {
                return refuse("reserved_cores", "takes every core; leave at least one".into());
            }
        }
        for role in Role::ALL {
            let (wishes, key) = (self.role(role), |key| format!("{}.{key}", role.name()));
            if let Some(Cores::Cpus(cpus)) = &wishes.cores {
                let empty = || cpus.is_empty().then(|| "is empty; use \"any\" for all".into());
                if let Some(cause) = missing_cpu(cpus, &usable).or_else(empty) {
                    return refuse(&key("cores"), cause);
                }
            }
            if wishes.priority == Some(Priority::Realtime) && role != Role::Audio {
                let cause = "is \"realtime\", which would let these threads starve the machine; \
                    only audio may have it, and the nearest choice is \"high\"";
                return refuse(&key("priority"), cause.into());
            }
            if let Some(size) = wishes.stack_size.filter(|size| !Self::STACK_SIZES.contains(size)) {
                let (least, most) = Self::STACK_SIZES.into_inner();
                let cause = format!("is {size} bytes, and must be {least} to {most}");
                return refuse(&key("stack_size"), cause);
            }
        }
        Ok(())
    }
}

fn missing_cpu(cpus: &[usize], usable: &[usize]) -> Option<String> {
    let missing = cpus.iter().find(|cpu| usable.binary_search(cpu).is_err())?;
    let nearest = usable.iter().min_by_key(|cpu| cpu.abs_diff(*missing))?;
    Some(format!(
        "names CPU {missing}, which does not exist here or is closed to this process; \
         the usable CPUs are {}, and the nearest is {nearest}",
        cpu_list::format(usable)
    ))
}
