//! The device thread's loop, and its owner.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use tactus_platform::{Parker, Running, Thread, ThreadSpec};

use super::mailbox::{CHANNEL_CAPACITY, Mailbox};
use super::{Device, Port};

/// Owns a device's thread. Dropping it runs the commands sent so far, and joins the thread.
///
/// ```
/// use tactus_frame::{Device, DeviceThread};
/// use tactus_jobs::TaskError;
/// use tactus_platform::{Role, ThreadSpec};
///
/// struct Printer(Vec<&'static str>);
///
/// impl Device for Printer {
///     type Message = std::convert::Infallible;
/// }
///
/// let thread = DeviceThread::start(ThreadSpec::new("printer", Role::Io), |_| Printer(Vec::new()))?;
/// thread.port().post("print", |printer| printer.0.push("hello"));
/// let pages = thread.port().call("count", |printer| Ok::<_, TaskError>(printer.0.len()));
/// assert_eq!(pages.wait()?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DeviceThread<D: Device> {
    port: Port<D>,
    stop: Arc<AtomicBool>,
    thread: Thread,
    running: Option<Running>,
}

/// Asks for [`Device::service`] to run. It takes no lock, so a driver's callback may ring it.
#[derive(Clone)]
pub struct Doorbell {
    parker: Arc<Parker>,
    /// Only tells a ring from an empty wake, so it is relaxed.
    rung: Arc<AtomicBool>,
}

impl Doorbell {
    /// Wakes the device thread.
    pub fn ring(&self) {
        self.rung.store(true, Relaxed);
        self.parker.unpark();
    }

    /// Whether a ring or a command waits for the device thread.
    pub fn has_news(&self) -> bool {
        self.parker.is_unparked()
    }
}

impl<D: Device> DeviceThread<D> {
    /// Starts the thread, which makes its device with `open`. Commands can be sent at once.
    pub fn start(
        spec: ThreadSpec,
        open: impl FnOnce(Doorbell) -> D + Send + 'static,
    ) -> io::Result<Self> {
        let port = Port { mailbox: Arc::new(Mailbox::new()), parker: Arc::default() };
        let stop = Arc::new(AtomicBool::new(false));
        let server = Server { port: port.clone(), stop: stop.clone() };
        let running = tactus_platform::spawn(spec, move |thread| server.serve(open, thread))?;
        Ok(Self { port, stop, thread: running.thread().clone(), running: Some(running) })
    }

    /// A way to send it commands.
    pub fn port(&self) -> Port<D> {
        self.port.clone()
    }

    /// The thread's record.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }
}

impl<D: Device> Drop for DeviceThread<D> {
    fn drop(&mut self) {
        // Pairs with the load in `serve`, which then finds all that was sent before this.
        self.stop.store(true, Release);
        self.port.parker.unpark();
        if let Some(running) = self.running.take().filter(|running| !running.is_current()) {
            // A panic was reported when it happened, and failed every handle.
            let _ = running.join();
        }
    }
}

/// Closes the mailbox however the thread ends, so that no handle is left pending.
struct Server<D: Device> {
    port: Port<D>,
    stop: Arc<AtomicBool>,
}

impl<D: Device> Server<D> {
    fn serve(self, open: impl FnOnce(Doorbell) -> D, thread: &Thread) {
        let Port { mailbox, parker } = &self.port;
        let doorbell = Doorbell { parker: parker.clone(), rung: Arc::default() };
        let mut device = open(doorbell.clone());
        let (mut arrived, mut woken) = (Vec::with_capacity(CHANNEL_CAPACITY), false);
        loop {
            let stopping = self.stop.load(Acquire);
            let commands =
                mailbox.receive(&mut arrived).map(|command| command.run(&mut device)).count();
            if stopping {
                return device.stop();
            }
            if !doorbell.rung.swap(false, Relaxed) && woken && commands == 0 {
                thread.count_empty_wake();
            }
            let deadline = device.service();
            // A command that was held back has an unpark of its own, yet to be used.
            let blocks = !parker.is_unparked();
            let _zone = blocks.then(|| tactus_profiler::span::park("parked"));
            woken = parker.park(deadline) && blocks;
        }
    }
}

impl<D: Device> Drop for Server<D> {
    fn drop(&mut self) {
        self.port.mailbox.close();
    }
}
