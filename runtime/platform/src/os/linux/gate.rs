//! What the gate needs of Linux: memory that helpers share, a signal, and other threads' states.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::io::{self, Write};
use std::ops::Deref;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use rustix::fs::{MemfdFlags, Mode, OFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags};
use rustix::process::Pid;
use rustix::thread::{CpuSet, futex, gettid, sched_getaffinity, sched_setaffinity};

use super::signal;

pub(crate) const SEES_BLOCKED: bool = true;

/// Few programs use it, debuggers pass it on, and a process with no handler ignores it.
const SIGNAL: c_int = libc::SIGURG;

/// # Safety
///
/// The type is `Sync`, needs no more than a page's alignment, and any bits are a valid value.
pub(crate) unsafe trait Zeroable: Sync {}

/// A value that starts as zeros, in memory that other processes can map.
pub(crate) struct Memory<T: Zeroable> {
    value: NonNull<T>,
    file: OwnedFd,
}

// SAFETY: it owns the mapping, and gives out only shared references to a `Sync` value.
unsafe impl<T: Zeroable> Send for Memory<T> {}
// SAFETY: as above.
unsafe impl<T: Zeroable> Sync for Memory<T> {}

impl<T: Zeroable> Memory<T> {
    pub(crate) fn new() -> io::Result<Self> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = rustix::fs::memfd_create("tactus-gate", flags)?;
        rustix::fs::ftruncate(&file, size_of::<T>() as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        Self::open(file)
    }

    pub(crate) fn open(file: OwnedFd) -> io::Result<Self> {
        // Reading past the end of the file would be a crash.
        if !rustix::fs::fcntl_get_seals(&file)?.contains(SealFlags::SHRINK)
            || rustix::fs::fstat(&file)?.st_size < size_of::<T>() as _
        {
            return Err(io::Error::other("the file is not a gate's memory"));
        }
        let (access, len) = (ProtFlags::READ | ProtFlags::WRITE, size_of::<T>());
        let flags = MapFlags::SHARED | MapFlags::POPULATE;
        // SAFETY: the kernel chooses an address that is not in use.
        let start = unsafe { rustix::mm::mmap(ptr::null_mut(), len, access, flags, &file, 0) }?;
        Ok(Self { value: NonNull::new(start.cast()).expect("a mapping is not at zero"), file })
    }

    pub(crate) fn file(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl<T: Zeroable> Deref for Memory<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the mapping is whole until the drop, and its bits are valid by `Zeroable`.
        unsafe { self.value.as_ref() }
    }
}

impl<T: Zeroable> Drop for Memory<T> {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `open` made, and nothing borrows it any more.
        let _ = unsafe { rustix::mm::munmap(self.value.as_ptr().cast(), size_of::<T>()) };
    }
}

/// Blocks while `word` holds `expected`, for at most `timeout`. It may return early.
pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    let timeout = futex::Timespec::try_from(timeout).ok();
    let _ = futex::wait(word, futex::Flags::empty(), expected, timeout.as_ref());
}

/// Wakes the waiters of every process.
pub(crate) fn wake_all(word: &AtomicU32) {
    // Waking fails only for an invalid address, which a reference is not.
    let _ = futex::wake(word, futex::Flags::empty(), i32::MAX as u32);
}

/// A thread of the game or of a helper.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peer {
    pub(crate) process: u32,
    pub(crate) thread: u32,
}

#[inline]
pub(crate) fn own_thread() -> u32 {
    thread_local!(static ID: Cell<u32> = const { Cell::new(0) });
    if ID.get() == 0 {
        ID.set(gettid().as_raw_pid() as u32);
    }
    ID.get()
}

/// The start of one of a thread's files in `/proc`. A signal handler may call this.
fn read_about<'a>(peer: Peer, file: &str, buffer: &'a mut [u8; 64]) -> Option<&'a [u8]> {
    let mut path = [0; 48];
    write!(&mut path[..], "/proc/{}/task/{}/{file}", peer.process, peer.thread).ok()?;
    let (path, flags) = (CStr::from_bytes_until_nul(&path).ok()?, OFlags::RDONLY | OFlags::CLOEXEC);
    let file = rustix::fs::open(path, flags, Mode::empty()).ok()?;
    let len = rustix::io::read(file, &mut *buffer).ok()?;
    Some(&buffer[..len])
}

/// The kernel's letter for its state, which follows a name in brackets that may hold anything.
fn state(peer: Peer) -> Option<u8> {
    read_about(peer, "stat", &mut [0; _])?.rsplit(|&byte| byte == b')').next()?.get(1).copied()
}

/// Whether it neither runs nor waits for a core. A signal handler may call this.
pub(crate) fn is_blocked(peer: Peer) -> Option<bool> {
    Some(state(peer)? != b'R')
}

/// False for a thread in a system call that a signal would end early, such as a timed `recv`.
pub(crate) fn may_interrupt(peer: Peer) -> bool {
    let is_in_futex = || {
        let mut buffer = [0; _];
        let call = read_about(peer, "syscall", &mut buffer)?.split(|&byte| byte == b' ').next()?;
        Some(call == b"running\n" || str::from_utf8(call).ok()?.parse() == Ok(libc::SYS_futex))
    };
    match state(peer) {
        // A wait for the disk or for the kernel's own locks takes no notice of signals.
        Some(b'R' | b'D') => true,
        // Every user of a futex looks at its word again.
        Some(b'S') => is_in_futex() == Some(true),
        _ => false,
    }
}

/// Has the thread call its [`on_interrupt`] handler before it runs any more of its own code.
pub(crate) fn interrupt(Peer { process, thread }: Peer) {
    // SAFETY: it takes three integers, and reaches only a thread that belongs to that process.
    unsafe { libc::syscall(libc::SYS_tgkill, process, thread, SIGNAL) };
}

thread_local!(static HANDLER: Cell<Option<fn()>> = const { Cell::new(None) });

/// Sets the calling thread's handler, which takes no lock and allocates nothing. Returns false if the
/// program uses the signal itself.
pub(crate) fn on_interrupt(handler: fn()) -> bool {
    extern "C" fn on_signal(_: c_int) {
        if let Some(handler) = HANDLER.get() {
            signal::keeping_errno(handler);
        }
    }
    HANDLER.set(Some(handler));
    signal::handle_if_unused(SIGNAL, on_signal) && signal::unblock(SIGNAL).is_ok()
}

/// Interrupts the thread that made it, once for each time that it is set.
pub(crate) struct Alarm(c_int);

// These are system calls, since the C library's wrappers differ in whether they allocate.
impl Alarm {
    /// `None` if the user may have no more timers.
    pub(crate) fn new() -> Option<Self> {
        // SAFETY: `sigevent` holds integers and a pointer, for which zero is valid.
        let (mut event, mut timer) = (unsafe { std::mem::zeroed::<libc::sigevent>() }, 0 as c_int);
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, SIGNAL);
        event.sigev_notify_thread_id = own_thread() as c_int;
        let (call, clock) = (libc::SYS_timer_create, libc::CLOCK_MONOTONIC);
        // SAFETY: the call reads `event` and writes one integer, and both outlive it.
        (unsafe { libc::syscall(call, clock, &raw const event, &raw mut timer) } == 0)
            .then(|| Self(timer))
    }

    /// `delay` is under a second.
    pub(crate) fn set(&self, delay: Duration) {
        // The kernel's `itimerspec`: no repeat, and then the delay.
        let times: [libc::c_long; 4] = [0, 0, 0, delay.subsec_nanos() as libc::c_long];
        // SAFETY: the call only reads `times`, and the old setting is optional.
        unsafe { libc::syscall(libc::SYS_timer_settime, self.0, 0, &raw const times, 0_usize) };
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        // SAFETY: it takes one integer, which names this timer.
        unsafe { libc::syscall(libc::SYS_timer_delete, self.0) };
    }
}

/// Moves a thread to the caller's CPU, if it may use that, and leaves it free to go elsewhere.
pub(crate) fn bring_here(thread: u32) {
    let (Some(thread), Some(cpu)) =
        (i32::try_from(thread).ok().and_then(Pid::from_raw), super::current_cpu())
    else {
        return;
    };
    let Ok(before) = sched_getaffinity(Some(thread)) else { return };
    if cpu < CpuSet::MAX_CPU && before.is_set(cpu) {
        let mut here = CpuSet::new();
        here.set(cpu);
        // These fail only if the thread has ended, or the OS allows no pins.
        let _ = [here, before].iter().try_for_each(|cpus| sched_setaffinity(Some(thread), cpus));
    }
}

/// Keeps the calling thread on some of its CPUs until it is dropped.
pub(crate) struct Confinement {
    before: CpuSet,
    during: CpuSet,
}

/// `None` if the thread may use none of `cpus`, or only those.
pub(crate) fn confine(cpus: &[usize]) -> Option<Confinement> {
    let (before, mut during) = (sched_getaffinity(None).ok()?, CpuSet::new());
    for &cpu in cpus.iter().filter(|&&cpu| cpu < CpuSet::MAX_CPU && before.is_set(cpu)) {
        during.set(cpu);
    }
    (during != before && sched_setaffinity(None, &during).is_ok())
        .then(|| Confinement { before, during })
}

impl Drop for Confinement {
    fn drop(&mut self) {
        // What someone else has set meanwhile, as `taskset` does, stands.
        if sched_getaffinity(None).is_ok_and(|now| now == self.during) {
            // This fails only if all of those CPUs have gone since.
            let _ = sched_setaffinity(None, &self.before);
        }
    }
}
