//! The order in which the file thread serves its calls.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tactus_io::{BYTES_IN_FLIGHT, Batch, Io, IoError, IoThread};
use tactus_jobs::{Handle, TaskError, Tier, block_on};
use tactus_platform::{Role, ThreadSpec};
use tempfile::TempDir;

fn start() -> (IoThread, Io, TempDir) {
    let thread = IoThread::start(ThreadSpec::new("io", Role::Io)).unwrap();
    let io = thread.io();
    (thread, io, tempfile::tempdir().unwrap())
}

/// Keeps the thread inside a call until the result is dropped.
fn hold(io: &Io) -> Sender<()> {
    let ((release, released), (enter, entered)) = (channel(), channel());
    drop(io.reading("gate", move || Ok((enter.send(()), released.recv()))));
    entered.recv().unwrap();
    release
}

fn sparse(folder: &TempDir, name: &str, bytes: u64) -> PathBuf {
    let path = folder.path().join(name);
    File::create(&path).unwrap().set_len(bytes).unwrap();
    path
}

/// Returns once every call that can go on has finished.
fn settle(io: &Io) {
    (0..3).for_each(|_| block_on(io.reading("marker", || Ok(()))).unwrap());
}

#[test]
fn writes_can_be_finished_ahead_of_older_reads() {
    let (_thread, io, folder) = start();
    let (gate, (release, released)) = (hold(&io), channel::<()>());
    let stuck = io.reading("stuck", move || Ok(released.recv()));
    drop(io.write(folder.path().join("save"), vec![7; 5 << 20]));
    let finished = io.finish_writes();
    drop(gate);
    finished.wait().unwrap();
    assert!(!stuck.is_done() && fs::read(folder.path().join("save")).unwrap() == vec![7; 5 << 20]);
    drop(release);
}

#[test]
fn calls_are_served_by_tier_and_cancelled_ones_never() {
    let (_thread, io, _folder) = start();
    let (gate, served) = (hold(&io), Arc::new(Mutex::new(Vec::new())));
    let call = |number| {
        let served = served.clone();
        io.reading("call", move || served.lock().map(|mut it| it.push(number)).or(Ok(())))
    };
    let calls: Vec<_> = (0..5).map(call).collect();
    calls[3].set_tier(Tier::Normal);
    calls[4].set_tier(Tier::Critical);
    calls[1].cancel();
    drop(gate);
    let failures: Vec<_> = calls.into_iter().filter_map(|call| block_on(call).err()).collect();
    assert!(matches!(failures[..], [IoError::Task(TaskError::Cancelled(_))]));
    assert_eq!(*served.lock().unwrap(), [4, 3, 0, 2]);
}

/// Whether an urgent call gets in after `large` has started and before it ends.
fn overtakes<T: Send + 'static>(
    io: &Io,
    large: Handle<T, IoError>,
    started: impl Fn() -> bool,
) -> bool {
    while !started() && !large.is_done() {
        std::hint::spin_loop();
    }
    io.reading("urgent", move || Ok(!large.cancel_on_drop().is_done())).wait().unwrap()
}

#[test]
fn a_large_call_does_not_hold_up_an_urgent_one() {
    let (_thread, io, folder) = start();
    let large = sparse(&folder, "large", 100 << 20);
    // This thread may be preempted for the whole of one attempt.
    assert!((0..20).any(|_| overtakes(&io, io.read(&large), || io.bytes_in_flight() > 0)));
    let is_staged = || fs::read_dir(folder.path()).unwrap().count() > 1;
    assert!((0..20).any(|_| overtakes(&io, io.write(&large, vec![1; 32 << 20]), is_staged)));
}

#[test]
fn urgent_calls_still_follow_earlier_writes_to_their_path() {
    let (_thread, io, folder) = start();
    let path = folder.path().join("save");
    let gate = hold(&io);
    let first = io.write(&path, vec![1; 5 << 20]);
    let skipped = io.write(&path, vec![2]);
    let last = io.write(folder.path().join("./save"), vec![3; 10]);
    let (whole, part) = (io.read(&path), io.read_range(&path, 8..99));
    skipped.cancel();
    [&whole, &part].iter().for_each(|read| read.set_tier(Tier::Critical));
    drop(gate);
    assert_eq!((whole.wait().unwrap(), part.wait().unwrap()), (vec![3; 10], vec![3; 2]));
    assert!(first.is_done() && last.is_done());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn reads_go_on_during_a_flush_unless_they_are_of_its_file() {
    let (_thread, io, folder) = start();
    let (save, other) = (folder.path().join("save"), sparse(&folder, "other", 1 << 20));
    let ((release, released), (enter, entered)) = (channel::<()>(), channel());
    let target = save.clone();
    let flush = io.writing(&save, move || {
        let _ = (enter.send(()), released.recv());
        fs::write(target, "saved")
    });
    entered.recv().unwrap();
    let own = io.read(&save);
    own.set_tier(Tier::Critical);
    assert_eq!(io.read(&other).wait().unwrap().len(), 1 << 20);
    assert_eq!(block_on(io.read_range(&other, 0..4)).unwrap(), [0; 4]);
    assert!(!own.is_done() && !flush.is_done());
    drop(release);
    assert_eq!(own.wait().unwrap(), b"saved");
}

#[test]
fn each_read_sees_the_write_before_it_whatever_is_raised_or_cancelled() {
    let (_thread, io, folder) = start();
    let mut dice = fastrand::Rng::with_seed(1);
    let paths = ["a", "b"].map(|name| sparse(&folder, name, 1));
    // With no room left, reads move only when they are raised or a write follows them.
    let huge = sparse(&folder, "huge", BYTES_IN_FLIGHT);
    let _room = block_on(io.read_batch(Batch::of(huge))).unwrap();
    let (gate, mut latest, mut reads) = (hold(&io), [0, 0], Vec::new());
    for byte in 1..=200 {
        let (file, tier) = (dice.usize(..2), [Tier::Background, Tier::Normal][dice.usize(..2)]);
        let path = paths[file].clone();
        let read = match dice.u8(..5) {
            0 => io.read(path),
            1 => io.read_range(path, 0..1),
            2 => {
                io.write(path, vec![255]).cancel();
                continue;
            }
            _ => {
                io.writing(path.clone(), move || fs::write(path, [byte])).set_tier(tier);
                latest[file] = byte;
                continue;
            }
        };
        read.set_tier(tier);
        reads.push((read, latest[file]));
    }
    drop(gate);
    for (read, byte) in reads.into_iter().rev() {
        assert_eq!(read.wait().unwrap(), [byte]);
    }
}

#[test]
fn a_write_for_later_waits_for_its_time_unless_it_is_needed() {
    let (thread, io, folder) = start();
    let write_in = |name: &str, delay| {
        let path = folder.path().join(name);
        io.writing_at(path.clone(), Instant::now() + delay, || fs::write(path, "late"))
    };
    let [read, awaited, last] =
        ["read", "awaited", "last"].map(|name| write_in(name, Duration::from_secs(3600)));
    block_on(write_in("soon", Duration::from_millis(5))).unwrap();
    assert!(!read.is_done() && !awaited.is_done());
    assert_eq!(block_on(io.read(folder.path().join("read"))).unwrap(), b"late");
    awaited.wait().unwrap();
    assert!(!last.is_done());
    drop(thread);
    assert_eq!(fs::read(folder.path().join("last")).unwrap(), b"late");
}

#[test]
fn reads_wait_for_room_unless_they_are_raised_or_small() {
    let (_thread, io, folder) = start();
    let file = sparse(&folder, "file", BYTES_IN_FLIGHT * 2 / 5);
    let [a, b, c, d] = [(); 4].map(|()| io.read_batch(Batch::of(&file)));
    let (first, _second) = (block_on(a).unwrap(), block_on(b).unwrap());
    settle(&io);
    assert!(!c.is_done() && io.bytes_in_flight() == BYTES_IN_FLIGHT * 2 / 5 * 2);

    assert_eq!(block_on(io.read_range(&file, 5..9)).unwrap(), [0; 4]);
    drop(d.wait().unwrap());
    settle(&io);
    assert!(!c.is_done());
    drop(first);
    block_on(c).unwrap();
}

#[test]
fn a_read_that_is_waited_for_passes_a_huge_lease_whatever_the_waiters_tier() {
    let (_thread, io, folder) = start();
    let _held =
        block_on(io.read_batch(Batch::of(sparse(&folder, "huge", BYTES_IN_FLIGHT * 3)))).unwrap();
    io.read("Cargo.toml").wait().unwrap();
    let jobs = tactus_jobs::Jobs::new().unwrap();
    assert!(
        block_on(jobs.run(Tier::Background, "waits", move || io.read("Cargo.toml").wait().is_ok()))
            .unwrap()
    );
}

#[test]
fn stopping_finishes_the_writes() {
    let (thread, io, folder) = start();
    let path = folder.path().join("save");
    (1..=3).for_each(|byte| drop(io.write(&path, vec![byte; 5 << 20])));
    drop(thread);
    assert!(fs::read(&path).unwrap() == vec![3; 5 << 20]);
}

#[test]
fn background_calls_stand_still_while_a_frame_has_every_core_and_a_waited_one_does_not() {
    let (_thread, io, folder) = start();
    let plan = tactus_jobs::ThreadPlan::new(&tactus_jobs::Topology::flat(1), None);
    let (jobs, [read, written]) =
        (tactus_jobs::Jobs::start(&plan).unwrap(), ["r", "w"].map(|it| folder.path().join(it)));
    fs::write(&read, vec![1; 2 << 20]).unwrap();
    io.give_way_to(&jobs);
    let (calls, were_done, took) = jobs.frame(|| {
        let began = Instant::now();
        let calls = (io.read(&read), io.write(&written, vec![2; 2 << 20]));
        while began.elapsed() < Duration::from_millis(30) {}
        let were_done = [calls.0.is_done(), calls.1.is_done()];
        (calls, were_done, began.elapsed())
    });
    // Each of a call's eight pieces is held for 50 ms at most.
    assert!(were_done == [false; 2] || took > Duration::from_millis(400));
    assert_eq!(jobs.frame(|| calls.0.wait()).unwrap().len(), 2 << 20);
    block_on(calls.1).unwrap();
}
