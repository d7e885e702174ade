//! Reads the cores from Windows' CPU sets, which cover every processor group.

use std::ptr;

use windows_sys::Win32::System::SystemInformation::{
    CpuSetInformation, GetSystemCpuSetInformation, SYSTEM_CPU_SET_INFORMATION,
    SYSTEM_CPU_SET_INFORMATION_ALLOCATED as ALLOCATED,
    SYSTEM_CPU_SET_INFORMATION_ALLOCATED_TO_TARGET_PROCESS as ALLOCATED_TO_US,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessAffinityMask};

use super::{check, group_affinity};
use crate::{Cpu, Topology, processor_groups};

pub(crate) fn topology() -> Option<Topology> {
    let allowed = process_mask();
    let cpus = records()?.into_iter().filter_map(usable_cpu);
    Topology::from_cpus(cpus.filter(|cpu| allowed.as_ref().is_none_or(|it| it.contains(&cpu.id))))
}

fn records() -> Option<Vec<SYSTEM_CPU_SET_INFORMATION>> {
    let mut length = 0;
    // SAFETY: with no buffer, the call fails and writes only the length that it needs.
    unsafe { GetSystemCpuSetInformation(ptr::null_mut(), 0, &mut length, GetCurrentProcess(), 0) };
    // In words, for the records' alignment.
    let mut buffer = vec![0_u64; (length as usize).div_ceil(8)];
    let start = buffer.as_mut_ptr().cast::<SYSTEM_CPU_SET_INFORMATION>();
    // SAFETY: the buffer holds `length` bytes.
    check(unsafe {
        GetSystemCpuSetInformation(start, length, &mut length, GetCurrentProcess(), 0)
    })
    .ok()?;
    let (mut records, mut offset) = (Vec::new(), 0);
    while offset + size_of::<SYSTEM_CPU_SET_INFORMATION>() <= length as usize {
        // SAFETY: a whole record lies within what the call wrote, and any bytes are valid for one.
        let record = unsafe { start.byte_add(offset).read_unaligned() };
        // A later Windows may have longer records.
        offset += (record.Size as usize).max(1);
        records.push(record);
    }
    Some(records)
}

fn usable_cpu(record: SYSTEM_CPU_SET_INFORMATION) -> Option<Cpu> {
    // SAFETY: each of these unions holds only integers.
    let (set, flags, rank) = unsafe {
        let set = record.Anonymous.CpuSet;
        (set, u32::from(set.Anonymous1.AllFlags), set.Anonymous2.SchedulingClass)
    };
    let is_anothers = flags & (ALLOCATED | ALLOCATED_TO_US) == ALLOCATED;
    // Each index counts within its group.
    let in_group = |index| usize::from(set.Group) << 8 | usize::from(index);
    (record.Type == CpuSetInformation && !is_anothers).then(|| Cpu {
        id: processor_groups::cpu(set.Group, set.LogicalProcessorIndex),
        core: in_group(set.CoreIndex),
        class: set.EfficiencyClass.into(),
        rank: rank.into(),
        cache: in_group(set.LastLevelCacheIndex),
        package: in_group(set.NumaNodeIndex),
    })
}

/// The CPUs that the process was confined to, as by `start /affinity`, if it was.
fn process_mask() -> Option<Vec<usize>> {
    let (mut process, mut system) = (0, 0);
    // SAFETY: the pseudo-handle is always valid, and both masks outlive the call.
    check(unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut process, &mut system) })
        .ok()?;
    // Both are zero once the process has threads in several groups.
    let group = group_affinity().ok().filter(|_| process != system)?.Group;
    Some(processor_groups::from_affinity(group, process as u64))
}

#[cfg(test)]
mod tests {
    use windows_sys::Win32::System::Threading::{
        ALL_PROCESSOR_GROUPS, GetActiveProcessorCount, SetProcessAffinityMask,
    };

    use super::*;

    #[test]
    fn every_active_cpu_is_found_until_the_process_is_confined() {
        // SAFETY: it takes one integer.
        let active = unsafe { GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) };
        assert_eq!(topology().unwrap().cpus().len(), active as usize);
        // SAFETY: the pseudo-handle is always valid.
        check(unsafe { SetProcessAffinityMask(GetCurrentProcess(), 1) }).unwrap();
        assert_eq!(topology().unwrap().cpus().len(), 1);
    }
}
