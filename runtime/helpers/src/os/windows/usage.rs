//! What a process is doing.

use std::os::windows::io::AsRawHandle;
use std::time::Duration;

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessInformation,
};
use windows_sys::Win32::Foundation::{FALSE, FILETIME, STATUS_INFO_LENGTH_MISMATCH};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows_sys::Win32::System::WindowsProgramming::{
    SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION,
};

use super::{check, own};

/// A thread's states in which it has no use for a core: terminated and waiting.
const RESTING: [u32; 2] = [4, 5];

pub(crate) fn cpu_time(pid: u32) -> Option<Duration> {
    // SAFETY: the handle is new.
    let process =
        unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid)) }.ok()?;
    let [mut began, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    let handle = process.as_raw_handle();
    // SAFETY: the call only writes to these locals.
    check(unsafe { GetProcessTimes(handle, &mut began, &mut ended, &mut kernel, &mut user) })
        .ok()?;
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Some(Duration::from_nanos(100 * (ticks(kernel) + ticks(user))))
}

/// Whether any of its threads is running or waiting for a core. In doubt, it is.
pub(crate) fn wants_a_core(pid: u32) -> bool {
    let any_thread_does = |mut list: &[u8]| loop {
        // SAFETY: it holds only integers and pointers.
        let process: SYSTEM_PROCESS_INFORMATION = unsafe { read(list) }?;
        if process.UniqueProcessId.addr() == pid as usize {
            let threads =
                list[size_of_val(&process)..].chunks(size_of::<SYSTEM_THREAD_INFORMATION>());
            // SAFETY: as above.
            let thread = |bytes| unsafe { read::<SYSTEM_THREAD_INFORMATION>(bytes) };
            let mut threads = threads.take(process.NumberOfThreads as usize).filter_map(thread);
            return Some(threads.any(|thread| !RESTING.contains(&thread.ThreadState)));
        }
        list = list.get(std::num::NonZero::new(process.NextEntryOffset)?.get() as usize..)?;
    };
    list_processes().and_then(|list| any_thread_does(bytemuck::cast_slice(&list))).unwrap_or(true)
}

/// Every process, each followed by its threads. No other call tells a thread's state.
fn list_processes() -> Option<Vec<u64>> {
    let mut list = vec![0_u64; 64 << 10];
    loop {
        let (start, size) = (list.as_mut_ptr().cast(), u32::try_from(size_of_val(&*list)).ok()?);
        // SAFETY: the call writes at most `size` bytes.
        match unsafe { NtQuerySystemInformation(SystemProcessInformation, start, size, &mut 0) } {
            STATUS_INFO_LENGTH_MISMATCH => list.resize(2 * list.len(), 0),
            status => return (status >= 0).then_some(list),
        }
    }
}

/// # Safety
///
/// Any bytes are a valid `T`.
unsafe fn read<T>(bytes: &[u8]) -> Option<T> {
    let bytes = bytes.get(..size_of::<T>())?;
    // SAFETY: there are enough bytes, and the caller's promise.
    Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
}
