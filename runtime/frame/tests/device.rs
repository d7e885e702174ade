//! The device thread.

use std::sync::{Arc, Barrier, Mutex};

use tactus_frame::{Device, DeviceThread, Port};
use tactus_jobs::{Handle, Promise, TaskError, promise};
use tactus_platform::{Priority, Role, Thread, ThreadSpec};

#[derive(Default)]
struct Tape {
    written: Vec<u32>,
    on_service: Arc<Mutex<Option<Promise<()>>>>,
}

impl Device for Tape {
    type Message = u32;

    fn receive(&mut self, number: u32) {
        self.written.push(number);
    }

    fn service(&mut self) -> Option<std::time::Instant> {
        self.on_service.lock().unwrap().take()?.fulfil(Ok(()));
        None
    }
}

fn start() -> DeviceThread<Tape> {
    DeviceThread::start(ThreadSpec::new("tape", Role::Io), |_| Tape::default()).unwrap()
}

fn read(port: &Port<Tape>) -> Handle<Vec<u32>> {
    port.call("read", |tape| Ok(tape.written.clone()))
}

/// Keeps the device inside a command until the promise is dropped.
fn block(port: &Port<Tape>) -> Promise<()> {
    let (release, released) = promise("release");
    port.post("block", |_| drop(released.wait()));
    release
}

#[test]
fn commands_run_on_the_devices_thread() {
    let name = start().port().call("name", |_| Ok(std::thread::current().name().map(String::from)));
    assert_eq!(Handle::<_>::wait(name).unwrap().as_deref(), Some("tape"));
}

#[test]
fn a_full_channel_blocks_nobody_and_loses_nothing() {
    let device = start();
    let (port, release) = (device.port(), block(&device.port()));
    (0..10_000).for_each(|n| port.send("write", n));
    let written = read(&port);
    assert!(!written.is_done());
    drop(release);
    assert_eq!(written.wait().unwrap(), Vec::from_iter(0..10_000));
}

#[test]
fn commands_keep_their_order_across_threads() {
    let (device, next, together) = (start(), Mutex::new(0), Barrier::new(4));
    let port = device.port();
    std::thread::scope(|threads| {
        for role in [Role::Worker, Role::Worker, Role::Background, Role::Background] {
            let (next, together, port) = (&next, &together, &port);
            threads.spawn(move || {
                // Background threads take a path of their own.
                let spec =
                    ThreadSpec { priority: Priority::Normal, ..ThreadSpec::new("sender", role) };
                let _placement = Thread::new(spec).place();
                together.wait();
                for _ in 0..10_000 {
                    let mut next = next.lock().unwrap();
                    let number = *next;
                    port.post("write", move |tape| tape.written.push(number));
                    *next += 1;
                }
            });
        }
    });
    assert!(read(&port).wait().unwrap().into_iter().eq(0..40_000));
}

#[test]
fn a_panic_or_a_cancellation_fails_only_its_own_handle() {
    let device = start();
    let (port, release) = (device.port(), block(&device.port()));
    let broken: Handle<()> = port.call("broken", |_| std::panic::resume_unwind(Box::new("jam")));
    let unwanted: Handle<()> = port.call("unwanted", |tape| {
        tape.written.push(1);
        Ok(())
    });
    unwanted.cancel();
    drop(release);
    assert!(matches!(broken.wait(), Err(TaskError::Panicked { message, .. }) if message == "jam"));
    assert!(matches!(unwanted.wait(), Err(TaskError::Cancelled(_))));
    assert_eq!(read(&port).wait().unwrap(), [0_u32; 0]);
}

#[test]
fn stopping_finishes_earlier_calls_and_fails_later_ones() {
    let device = start();
    let port = device.port();
    let before = read(&port);
    drop(device);
    assert!(before.wait().is_ok());
    assert!(matches!(read(&port).wait(), Err(TaskError::Abandoned(_))));
}

#[test]
fn calls_fail_if_the_device_panics_while_opening() {
    let open = |_| -> Tape { std::panic::resume_unwind(Box::new(())) };
    let device = DeviceThread::start(ThreadSpec::new("tape", Role::Io), open).unwrap();
    assert!(matches!(read(&device.port()).wait(), Err(TaskError::Abandoned(_))));
}

#[test]
fn the_doorbell_runs_the_service() {
    let (tape, (give, doorbell)) = (Tape::default(), promise::<_, TaskError>("doorbell"));
    let on_service = tape.on_service.clone();
    let open = |doorbell| (give.fulfil(Ok(doorbell)), tape).1;
    let _device = DeviceThread::start(ThreadSpec::new("tape", Role::Audio), open).unwrap();
    let doorbell = doorbell.wait().unwrap();
    for _ in 0..100 {
        let (service, serviced) = promise("service");
        *on_service.lock().unwrap() = Some(service);
        doorbell.ring();
        assert!(serviced.wait().is_ok());
    }
}
