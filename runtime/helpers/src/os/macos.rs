//! macOS.

use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};
use std::{io, mem, ptr, thread};

use libc::{EV_ADD, EV_CLEAR, EV_DELETE, EV_ONESHOT, EVFILT_PROC, EVFILT_READ, EVFILT_USER};
use mach2::mach_time::mach_timebase_info;
use rustix::fs::{FileType, Mode};
use rustix::mm::{MapFlags, ProtFlags};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, sockopt};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::shm;
use tactus_platform::{Priority, ThreadSpec};

use super::{Event, File, News, View};
use crate::wire::PACKET_BYTES;

pub(crate) const CAN_SEAL: bool = false;
/// A datagram socket raises no `SIGPIPE`.
pub(super) const SEND_FLAGS: SendFlags = SendFlags::empty();
pub(super) const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();

/// Keeps a helper's start-up off the frame's time. macOS pins nothing.
pub(super) fn place(pid: Pid, spec: &ThreadSpec) {
    if spec.priority == Priority::Idle {
        // SAFETY: it takes only numbers. If it is refused, the helper runs as it is.
        unsafe {
            libc::setpriority(
                libc::PRIO_DARWIN_PROCESS,
                pid.as_raw_pid() as _,
                libc::PRIO_DARWIN_BG,
            )
        };
    }
}

/// Has this process die with the game, and stops core dumps. If it is stopped when the game ends,
/// the kernel continues it and hangs it up, as it does every orphaned process group.
pub(super) fn confine(game: u32) -> io::Result<()> {
    let poller = Poller::new()?;
    let game = Pid::from_raw(game as i32).ok_or(io::ErrorKind::InvalidInput)?;
    poller.watch_exit(game, Event { seat: 0, news: News::Exit })?;
    thread::Builder::new().name("lifeline".into()).spawn(move || {
        let mut events = Vec::new();
        while events.is_empty() {
            poller.wait(None, &mut events);
        }
        process::kill_process(process::getpid(), Signal::KILL)
    })?;
    Ok(process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
}

/// The kernel enforces no limit on memory in use, so the watchdog does.
pub(crate) fn cap_memory(_bytes: u64) -> io::Result<()> {
    Ok(())
}

pub(crate) fn is_over_memory_cap(pid: u32, bytes: u64) -> bool {
    usage(pid).is_some_and(|usage| usage.ri_phys_footprint > bytes)
}

fn usage(pid: u32) -> Option<libc::rusage_info_v0> {
    // SAFETY: it holds only integers, for which zero is valid.
    let mut usage: libc::rusage_info_v0 = unsafe { mem::zeroed() };
    // SAFETY: the call writes one struct of the version that it is told.
    let status =
        unsafe { libc::proc_pid_rusage(pid as _, libc::RUSAGE_INFO_V0, (&raw mut usage).cast()) };
    (status == 0).then_some(usage)
}

pub(crate) fn cpu_time(pid: u32) -> Option<Duration> {
    let (usage, mut tick) = (usage(pid)?, mach_timebase_info { numer: 1, denom: 1 });
    // SAFETY: it only writes to `tick`.
    unsafe { mach_timebase_info(&mut tick) };
    let ticks = usage.ri_user_time + usage.ri_system_time;
    Some(Duration::from_nanos(ticks) * tick.numer / tick.denom)
}

/// Whether any of its threads is running or waiting for a core. In doubt, it is.
pub(crate) fn wants_a_core(pid: u32) -> bool {
    // SAFETY: it holds only integers, for which zero is valid.
    let mut info: libc::proc_taskinfo = unsafe { mem::zeroed() };
    let size = size_of_val(&info) as i32;
    // SAFETY: the call writes at most `size` bytes.
    let written = unsafe {
        libc::proc_pidinfo(pid as _, libc::PROC_PIDTASKINFO, 0, (&raw mut info).cast(), size)
    };
    written != size || info.pti_numrunning > 0
}

/// Local sockets have no sequenced packets here. Their datagrams are as reliable.
pub(super) fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let pair = rustix::net::socketpair(
        AddressFamily::UNIX,
        SocketType::DGRAM,
        SocketFlags::empty(),
        None,
    )?;
    for socket in [&pair.0, &pair.1] {
        rustix::io::ioctl_fioclex(socket)?;
        sockopt::set_socket_send_buffer_size(socket, 2 * PACKET_BYTES)?;
        sockopt::set_socket_recv_buffer_size(socket, 4 * PACKET_BYTES)?;
    }
    Ok(pair)
}

pub(crate) fn create_block(len: usize) -> io::Result<(File, View)> {
    let name = format!("/tactus-{:016x}", RandomState::new().hash_one(()));
    let flags = shm::OFlags::CREATE | shm::OFlags::EXCL | shm::OFlags::RDWR;
    let file = shm::open(&name, flags, Mode::RUSR | Mode::WUSR)?;
    shm::unlink(&name)?;
    rustix::fs::ftruncate(&file, len as u64)?;
    let view = View::map(&file, len, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED)?;
    Ok((file, view))
}

pub(crate) fn seal_block(_file: &File) -> io::Result<()> {
    Ok(())
}

/// Reading a block that passes never faults: unlike a file, shared memory is sized only once.
pub(crate) fn check_block(file: &File, len: usize) -> io::Result<()> {
    let stat = rustix::fs::fstat(file)?;
    let is_sound = FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile
        && usize::try_from(stat.st_size).is_ok_and(|size| size >= len);
    is_sound
        .then_some(())
        .ok_or_else(|| io::Error::other("its block is not shared memory of its size"))
}

pub(crate) fn map_block(file: &File, len: usize) -> io::Result<View> {
    View::map(file, len, ProtFlags::READ, MapFlags::SHARED)
}

/// The queue forgets a process when it reports its exit.
pub(super) struct ExitWatch;

pub(crate) struct Poller(OwnedFd);

impl Poller {
    pub fn new() -> io::Result<Self> {
        let poller = Self(rustix::event::kqueue::kqueue()?);
        poller.change(Event::RING, EVFILT_USER, EV_ADD | EV_CLEAR, 0, Event::RING)?;
        Ok(poller)
    }

    /// Ends the current or the next wait.
    pub fn ring(&self) {
        // This cannot fail for an event that has been added.
        let _ = self.change(Event::RING, EVFILT_USER, 0, libc::NOTE_TRIGGER, Event::RING);
    }

    pub(super) fn watch(&self, source: BorrowedFd<'_>, event: Event) -> io::Result<()> {
        self.change(source.as_raw_fd() as usize, EVFILT_READ, EV_ADD, 0, event.token())
    }

    pub(super) fn watch_exit(&self, pid: Pid, event: Event) -> io::Result<ExitWatch> {
        let (pid, once, token) = (pid.as_raw_pid() as usize, EV_ADD | EV_ONESHOT, event.token());
        match self.change(pid, EVFILT_PROC, once, libc::NOTE_EXIT, token) {
            // It has ended already.
            Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {
                self.change(pid, EVFILT_USER, once, 0, token)?;
                self.change(pid, EVFILT_USER, 0, libc::NOTE_TRIGGER, token)?;
            }
            added => added?,
        }
        Ok(ExitWatch)
    }

    pub(super) fn forget(&self, source: BorrowedFd<'_>) {
        // This fails only if it was forgotten before.
        let _ = self.change(source.as_raw_fd() as usize, EVFILT_READ, EV_DELETE, 0, 0);
    }

    fn change(
        &self,
        ident: usize,
        filter: i16,
        flags: u16,
        fflags: u32,
        token: usize,
    ) -> io::Result<()> {
        let udata = ptr::without_provenance_mut(token);
        let change = libc::kevent { ident, filter, flags, fflags, data: 0, udata };
        // SAFETY: the call reads one change, and has no room to write.
        let status = unsafe {
            libc::kevent(self.0.as_raw_fd(), &change, 1, ptr::null_mut(), 0, ptr::null())
        };
        if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub fn wait(&self, deadline: Option<Instant>, events: &mut Vec<Event>) {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left.map(|left| libc::timespec {
            tv_sec: left.as_secs() as _,
            tv_nsec: left.subsec_nanos().into(),
        });
        let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
        // SAFETY: `kevent` holds only integers and a pointer, for which zero is valid.
        let mut ready: [libc::kevent; 64] = unsafe { mem::zeroed() };
        // SAFETY: the call writes no more events than there is room for.
        let count = unsafe {
            libc::kevent(
                self.0.as_raw_fd(),
                ptr::null(),
                0,
                ready.as_mut_ptr(),
                ready.len() as _,
                timeout,
            )
        };
        // The one error is a signal, after which the supervisor waits again.
        let ready = &ready[..count.try_into().unwrap_or(0)];
        events.extend(ready.iter().filter_map(|ready| Event::from_token(ready.udata as usize)));
    }
}
