//! Linux and Android.

use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, Timespec, eventfd};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, socketpair};
use rustix::process::{self, DumpableBehavior, Pid, PidfdFlags, Resource, Rlimit, Signal};
use rustix::thread::{CpuSet, sched_setaffinity};
use tactus_platform::gate::Gate;
use tactus_platform::{Priority, ThreadSpec};

use super::{Event, File, PROCESS_NAME, View};

pub(crate) const CAN_SEAL: bool = true;
pub(super) const SEND_FLAGS: SendFlags = SendFlags::NOSIGNAL;
pub(super) const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;

const SEALS: SealFlags = SealFlags::WRITE.union(SealFlags::SHRINK).union(SealFlags::GROW);

/// From `<linux/mman.h>`, since Linux 6.1.
const MADV_COLLAPSE: i32 = 25;

/// From `<linux/magic.h>`.
const TMPFS_MAGIC: rustix::fs::FsWord = 0x0102_1994;

/// The file that the game runs from, even after that has been replaced or deleted.
pub(crate) struct Program;

impl Program {
    pub fn own() -> io::Result<Self> {
        fs::metadata(Self.path()?).map(|_| Self)
    }

    pub(super) fn path(&self) -> io::Result<&Path> {
        Ok(Path::new("/proc/self/exe"))
    }
}

/// Keeps a helper's start-up off the frame's time. The helper places its serving thread itself,
/// and runs where it is if the OS refuses.
pub(super) fn place(pid: Pid, spec: &ThreadSpec) {
    if let Some(cpus) = &spec.cpus {
        let mut set = CpuSet::new();
        cpus.iter().filter(|&&cpu| cpu < CpuSet::MAX_CPU).for_each(|&cpu| set.set(cpu));
        let _ = sched_setaffinity(Some(pid), &set);
    }
    if spec.priority == Priority::Idle {
        // SAFETY: `sched_param` holds only integers, for which zero is valid.
        let param: libc::sched_param = unsafe { std::mem::zeroed() };
        // SAFETY: `param` outlives the call, which only reads it.
        unsafe { libc::sched_setscheduler(pid.as_raw_pid(), libc::SCHED_IDLE, &param) };
    }
}

/// Names this process, has it die with the game and first in a shortage, and stops core dumps.
pub(super) fn confine(_game: u32) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    rustix::thread::set_name(&std::ffi::CString::new(PROCESS_NAME)?)?;
    // A sandbox may forbid this, and the helper is of use without it.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    // A limit on their size would not stop the dumps that are piped to a collector.
    Ok(process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// Lets this process map `bytes` more than it has now, shared memory included.
pub(crate) fn cap_memory(bytes: u64) -> io::Result<()> {
    let sizes = fs::read_to_string("/proc/self/statm")?;
    let pages: u64 = sizes.split(' ').next().unwrap_or("").parse().map_err(io::Error::other)?;
    let cap = bytes.saturating_add(pages * rustix::param::page_size() as u64);
    let cap = Some(cap.min(process::getrlimit(Resource::As).current.unwrap_or(u64::MAX)));
    Ok(process::setrlimit(Resource::As, Rlimit { current: cap, maximum: cap })?)
}

/// The kernel enforces the cap.
pub(crate) fn is_over_memory_cap(_pid: u32, _bytes: u64) -> bool {
    false
}

pub(crate) fn cpu_time(pid: u32) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: `timespec` holds only integers, for which zero is valid.
    let mut time: libc::timespec = unsafe { std::mem::zeroed() };
    // SAFETY: both calls only write to these locals.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid as _, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Whether any of its threads is running or waiting for a core. In doubt, it is.
pub(crate) fn wants_a_core(pid: u32) -> bool {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else { return true };
    let mut stats = threads.filter_map(|thread| fs::read(thread.ok()?.path().join("stat")).ok());
    // The state follows the name, which is in brackets and may hold anything.
    stats.any(|stat| {
        stat.rsplit(|&byte| byte == b')').next().is_some_and(|rest| rest.starts_with(b" R"))
    })
}

/// The gate's memory, for the packet that settles a helper.
pub(crate) fn gate_file(gate: &Gate) -> io::Result<Option<File>> {
    gate.file().try_clone_to_owned().map(Some)
}

/// The gate in that packet.
pub(crate) fn open_gate(mut files: Vec<File>) -> io::Result<Option<Gate>> {
    files.pop().map(Gate::open).transpose()
}

pub(super) fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    Ok(socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?)
}

pub(crate) fn create_block(len: usize) -> io::Result<(File, View)> {
    let file =
        rustix::fs::memfd_create(PROCESS_NAME, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    rustix::fs::ftruncate(&file, len as u64)?;
    let view = View::map(&file, len, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED)?;
    // Small pages cost ten times as much to fill, map and free. A collapse gives huge ones even
    // where shared memory has none by default, to each stretch that already has a page.
    let huge_len = len - len % View::HUGE_PAGE;
    for offset in (0..huge_len).step_by(View::HUGE_PAGE) {
        // SAFETY: it is within the view, which is writable and not yet shared.
        unsafe { view.start().wrapping_add(offset).write_volatile(0) };
    }
    // A forked child's copy of the view would keep the block from being sealed.
    for (len, advice) in [(huge_len, MADV_COLLAPSE), (len, libc::MADV_DONTFORK)] {
        // SAFETY: neither changes the view's contents. If one is refused, nothing changes.
        unsafe { libc::madvise(view.start().cast(), len, advice) };
    }
    Ok((file, view))
}

pub(crate) fn seal_block(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fcntl_add_seals(file, SEALS | SealFlags::SEAL)?)
}

/// Reading a block that passes never faults, and always gives the same bytes.
pub(crate) fn check_block(file: &File, len: usize) -> io::Result<()> {
    // Reserved huge pages can be sealed too, and fault when the pool runs out.
    let is_sound = rustix::fs::fcntl_get_seals(file).is_ok_and(|seals| seals.contains(SEALS))
        && rustix::fs::fstatfs(file)?.f_type == TMPFS_MAGIC
        && usize::try_from(rustix::fs::fstat(file)?.st_size) == Ok(len);
    is_sound.then_some(()).ok_or_else(|| io::Error::other("its memory is not sealed at its size"))
}

pub(crate) fn map_block(file: &File, len: usize) -> io::Result<View> {
    // Before Linux 6.7, a sealed file has no shared mappings, even for reading.
    View::map(file, len, ProtFlags::READ, MapFlags::PRIVATE)
}

pub(super) type ExitWatch = OwnedFd;

pub(crate) struct Poller {
    epoll: OwnedFd,
    bell: OwnedFd,
}

impl Poller {
    pub fn new() -> io::Result<Self> {
        let epoll = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        // Each write is an edge, so the bell is never read.
        let flags = EventFlags::IN | EventFlags::ET;
        epoll::add(&epoll, &bell, EventData::new_u64(Event::RING as u64), flags)?;
        Ok(Self { epoll, bell })
    }

    /// Ends the current or the next wait.
    pub fn ring(&self) {
        // This fails only once the count has reached 2⁶⁴.
        let _ = rustix::io::write(&self.bell, &1_u64.to_ne_bytes());
    }

    pub(super) fn watch(&self, source: BorrowedFd<'_>, event: Event) -> io::Result<()> {
        let data = EventData::new_u64(event.token() as u64);
        Ok(epoll::add(&self.epoll, source, data, EventFlags::IN)?)
    }

    pub(super) fn watch_exit(&self, pid: Pid, event: Event) -> io::Result<ExitWatch> {
        let watch = process::pidfd_open(pid, PidfdFlags::empty())?;
        let data = EventData::new_u64(event.token() as u64);
        epoll::add(&self.epoll, &watch, data, EventFlags::IN | EventFlags::ONESHOT)?;
        Ok(watch)
    }

    pub(super) fn forget(&self, source: BorrowedFd<'_>) {
        // This fails only if it was forgotten before.
        let _ = epoll::delete(&self.epoll, source);
    }

    pub fn wait(&self, deadline: Option<Instant>, events: &mut Vec<Event>) {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left.and_then(|left| Timespec::try_from(left).ok());
        let mut space = [MaybeUninit::uninit(); 64];
        // The one error is a signal, after which the supervisor waits again.
        if let Ok((ready, _)) = epoll::wait(&self.epoll, &mut space, timeout.as_ref()) {
            events.extend(
                ready.iter().filter_map(|ready| Event::from_token(ready.data.u64() as usize)),
            );
        }
    }
}
