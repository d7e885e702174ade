//! The thread that waits for gamepads' events, and for their device files to appear.

use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use evdevil::event::{Abs, AbsEvent, InputEvent, Key as Code};
use evdevil::{Evdev, EventReader};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::retry_on_intr;
use tactus_platform::{Running, Thread, ThreadSpec};

use super::layout::{Description, Pad};
use crate::mailbox::Mailbox;
use crate::{Axis, Key};

/// An open device file, which never blocks.
pub(super) trait Device: AsFd + Sized + 'static {
    /// Fails for a file that is not a gamepad's.
    fn open(path: &Path) -> io::Result<(Self, Pad)>;

    /// `None` when no event is waiting, and an error once it has been unplugged.
    fn next_event(&mut self) -> Option<io::Result<InputEvent>>;
}

/// It makes up for any events that the kernel had no room for.
impl Device for EventReader {
    fn open(path: &Path) -> io::Result<(Self, Pad)> {
        let device = Evdev::open(path)?;
        if !device.supported_keys()?.contains(Code::BTN_SOUTH) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        device.set_nonblocking(true)?;
        let range = |abs: Abs| device.abs_info(abs).map(|it| (abs, it.minimum()..=it.maximum()));
        let present = device.supported_abs_axes()?;
        let axes = present.iter().map(range).collect::<io::Result<_>>()?;
        let mut pad = Pad::new(Description { vendor: device.input_id()?.vendor(), axes });
        let reader = device.into_reader()?;
        // It announces only the axes that are not at 0, which for many sticks is an end.
        for abs in present.iter().filter(|abs| abs.raw() <= Abs::HAT3Y.raw()) {
            pad.apply(AbsEvent::new(abs, reader.abs_state(abs)).into());
        }
        Ok((reader, pad))
    }

    fn next_event(&mut self) -> Option<io::Result<InputEvent>> {
        self.events().next()
    }
}

/// Closing the pipe stops the thread.
pub(super) struct Service(Option<(io::PipeWriter, Running)>);

impl Service {
    pub(super) fn start<D: Device>(
        spec: ThreadSpec,
        folder: &Path,
        mailbox: Arc<Mailbox>,
    ) -> io::Result<Self> {
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // A new device file becomes readable only when its permissions are set, a moment later.
        inotify::add_watch(&changes, folder, WatchFlags::CREATE | WatchFlags::ATTRIB)?;
        let ((stopped, stop), folder) = (io::pipe()?, folder.to_owned());
        let serve = move |_: &Thread| {
            let mut hub = Hub::<D> { folder, mailbox, plugged: Vec::new(), keys: 0 };
            hub.serve(&changes, &stopped);
        };
        Ok(Self(Some((stop, tactus_platform::spawn(spec, serve)?))))
    }

    pub(super) fn thread(&self) -> &Thread {
        self.0.as_ref().expect("it is running until it is dropped").1.thread()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some((stop, running)) = self.0.take() {
            drop(stop);
            // A panic there has been printed already.
            let _ = running.join();
        }
    }
}

/// Makes all the gamepads act as one.
struct Hub<D> {
    folder: PathBuf,
    mailbox: Arc<Mailbox>,
    plugged: Vec<(PathBuf, D, Pad)>,
    /// Those that were down when the mailbox was last told.
    keys: u128,
}

impl<D: Device> Hub<D> {
    fn serve(&mut self, changes: &OwnedFd, stopped: &io::PipeReader) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            self.plug(&file.file_name());
        }
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut changed = inotify::Reader::new(changes, &mut buffer);
        loop {
            self.read();
            let pads = self.plugged.iter().map(|(_, device, _)| device.as_fd());
            let files = [stopped.as_fd(), changes.as_fd()].into_iter().chain(pads);
            let mut waits: Vec<_> =
                files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)).collect();
            if retry_on_intr(|| poll(&mut waits, None)).is_err() || !waits[0].revents().is_empty() {
                return;
            }
            // First, since a new pad may have the name of one that has just gone.
            self.read();
            while let Ok(change) = changed.next() {
                self.plug(OsStr::from_bytes(change.file_name().unwrap_or_default().to_bytes()));
            }
        }
    }

    fn plug(&mut self, name: &OsStr) {
        let path = self.folder.join(name);
        if name.as_bytes().starts_with(b"event")
            && self.plugged.iter().all(|(known, ..)| *known != path)
            && let Ok((device, pad)) = D::open(&path)
        {
            self.plugged.push((path, device, pad));
        }
    }

    fn read(&mut self) {
        for at in (0..self.plugged.len()).rev() {
            while let Some(event) = self.plugged[at].1.next_event() {
                let Ok(event) = event else {
                    self.plugged.swap_remove(at);
                    break;
                };
                self.plugged[at].2.apply(event);
                // After each event, so that a quick tap is not lost.
                self.publish_keys();
            }
        }
        self.publish_keys();
        for axis in Axis::ALL.into_iter().filter(|axis| !axis.is_movement()) {
            let positions = self.plugged.iter().map(|(.., pad)| pad.axes[axis as usize]);
            let furthest = positions.max_by(|a, b| a.abs().total_cmp(&b.abs()));
            self.mailbox.analog.set(axis, furthest.unwrap_or(0.0));
        }
    }

    fn publish_keys(&mut self) {
        let keys = self.plugged.iter().fold(0, |keys, (.., pad)| keys | pad.keys);
        let changed = keys ^ std::mem::replace(&mut self.keys, keys);
        for &key in Key::ALL.iter().filter(|key| changed & key.bit() != 0) {
            if keys & key.bit() == 0 {
                self.mailbox.release(key);
            } else if self.mailbox.analog.has_focus() {
                self.mailbox.press(key);
            }
        }
    }
}
