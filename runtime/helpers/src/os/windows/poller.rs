//! Waits for several handles at once.

use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle};
use std::time::Instant;
use std::{io, ptr};

use tactus_platform::Mutex;
use windows_sys::Win32::Foundation::{FALSE, WAIT_OBJECT_0};
use windows_sys::Win32::System::Threading::{
    CreateEventW, INFINITE, SetEvent, WaitForMultipleObjects, WaitForSingleObject,
};

use super::own;
use crate::os::Event;

/// One wait takes 64 handles, and one of them is the bell.
const MOST_SOURCES: usize = 63;

pub(super) fn create_event(stays_set: bool) -> io::Result<OwnedHandle> {
    // SAFETY: the pointers may be null, and the handle is new.
    unsafe { own(CreateEventW(ptr::null(), stays_set.into(), FALSE, ptr::null())) }
}

pub(crate) struct Poller {
    bell: OwnedHandle,
    /// Only the supervisor locks this.
    sources: Mutex<Vec<(Event, OwnedHandle)>>,
}

impl Poller {
    pub fn new() -> io::Result<Self> {
        Ok(Self { bell: create_event(false)?, sources: Mutex::default() })
    }

    /// Ends the current or the next wait.
    pub fn ring(&self) {
        // SAFETY: the handle is open.
        unsafe { SetEvent(self.bell.as_raw_handle()) };
    }

    pub(super) fn watch(&self, source: BorrowedHandle<'_>, event: Event) -> io::Result<()> {
        let mut sources = self.sources.lock();
        if sources.len() == MOST_SOURCES {
            return Err(io::Error::other("there are more helpers than Windows can wait for"));
        }
        sources.push((event, source.try_clone_to_owned()?));
        Ok(())
    }

    pub(super) fn forget(&self, event: Event) {
        self.sources.lock().retain(|source| source.0 != event);
    }

    pub fn wait(&self, deadline: Option<Instant>, events: &mut Vec<Event>) {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let millis = left.map_or(INFINITE, |left| left.as_micros().div_ceil(1_000) as u32);
        let sources = self.sources.lock();
        let handles = [&self.bell].into_iter().chain(sources.iter().map(|source| &source.1));
        let handles: Vec<_> = handles.map(AsRawHandle::as_raw_handle).collect();
        // SAFETY: the handles are open, and as many as the call is told.
        unsafe { WaitForMultipleObjects(handles.len() as u32, handles.as_ptr(), FALSE, millis) };
        // That names only one. Looking backwards finds all that a helper did before its exit.
        for (event, source) in sources.iter().rev() {
            // SAFETY: the handle is open.
            if unsafe { WaitForSingleObject(source.as_raw_handle(), 0) } == WAIT_OBJECT_0 {
                events.push(*event);
            }
        }
    }
}
