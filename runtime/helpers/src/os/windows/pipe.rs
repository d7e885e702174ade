//! Pipes whose near end the supervisor can wait on.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, FALSE, TRUE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, NAMED_PIPE_MODE, PIPE_READMODE_MESSAGE, PIPE_REJECT_REMOTE_CLIENTS,
    SetNamedPipeHandleState,
};
use windows_sys::Win32::System::Threading::SetEvent;

use super::poller::create_event;
use super::{check, own};
use crate::os::PROCESS_NAME;

const PIPE_BYTES: u32 = 64 << 10;

/// The overlapped end and the blocking end. An anonymous pipe cannot be overlapped, so this one has
/// a name, but only one instance, which is taken here.
pub(super) fn pair(mode: NAMED_PIPE_MODE) -> io::Result<(OwnedHandle, File)> {
    let name = format!(r"\\.\pipe\{PROCESS_NAME}-{:016x}", RandomState::new().hash_one(()));
    let wide: Vec<u16> = name.encode_utf16().chain([0]).collect();
    let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let (local, read_mode) = (mode | PIPE_REJECT_REMOTE_CLIENTS, mode & PIPE_READMODE_MESSAGE);
    // SAFETY: the name ends with a zero, and the handle is new.
    let near = unsafe {
        own(CreateNamedPipeW(
            wide.as_ptr(),
            access,
            local,
            1,
            PIPE_BYTES,
            PIPE_BYTES,
            0,
            ptr::null(),
        ))
    }?;
    let far = File::options().read(true).write(true).open(name)?;
    // SAFETY: the call reads the mode, and the other pointers may be null.
    check(unsafe {
        SetNamedPipeHandleState(far.as_raw_handle(), &read_mode, ptr::null(), ptr::null())
    })?;
    Ok((near, far))
}

fn is_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

/// Ends an operation that was begun on `pipe`, at once, and tells whether it had succeeded.
///
/// # Safety
///
/// `overlapped` is that operation's.
unsafe fn cut_short(pipe: BorrowedHandle<'_>, overlapped: *const OVERLAPPED) -> io::Result<()> {
    // SAFETY: the caller's promise. If it has ended, this does nothing.
    unsafe { CancelIoEx(pipe.as_raw_handle(), overlapped) };
    // SAFETY: as above.
    check(unsafe { GetOverlappedResult(pipe.as_raw_handle(), overlapped, &mut 0, TRUE) })
}

/// On an overlapped end this never blocks, and fails if the pipe is full.
pub(super) fn write(pipe: BorrowedHandle<'_>, bytes: &[u8]) -> io::Result<()> {
    let event = create_event(true)?;
    let mut overlapped = OVERLAPPED { hEvent: event.as_raw_handle(), ..OVERLAPPED::default() };
    let (handle, len) = (pipe.as_raw_handle(), bytes.len() as u32);
    // SAFETY: the write has ended before this returns, and so before what it uses is freed.
    match check(unsafe { WriteFile(handle, bytes.as_ptr(), len, &mut 0, &mut overlapped) }) {
        // SAFETY: it is this write's.
        Err(error) if is_code(&error, ERROR_IO_PENDING) => unsafe { cut_short(pipe, &overlapped) },
        written => written,
    }
}

/// Keeps a read going on a pipe. Its event is set when there is something to take.
pub(super) struct Inbox {
    pipe: OwnedHandle,
    pub event: OwnedHandle,
    /// From a `Box`. The OS writes to it while a read is going.
    read: *mut Read,
    /// Unless this is an error, a read is going or has yet to be taken.
    begun: io::Result<()>,
}

struct Read {
    overlapped: OVERLAPPED,
    bytes: [u8; PIPE_BYTES as usize],
}

impl Inbox {
    pub fn new(pipe: OwnedHandle) -> io::Result<Self> {
        let event = create_event(true)?;
        let overlapped = OVERLAPPED { hEvent: event.as_raw_handle(), ..OVERLAPPED::default() };
        let read = Box::into_raw(Box::new(Read { overlapped, bytes: [0; _] }));
        let mut inbox = Self { pipe, event, read, begun: Ok(()) };
        inbox.begin();
        Ok(inbox)
    }

    fn begin(&mut self) {
        // SAFETY: no read is going, and `drop` ends this one before it frees `read`.
        let begun = check(unsafe {
            let (bytes, overlapped) =
                (&raw mut (*self.read).bytes, &raw mut (*self.read).overlapped);
            ReadFile(
                self.pipe.as_raw_handle(),
                bytes.cast(),
                PIPE_BYTES,
                ptr::null_mut(),
                overlapped,
            )
        });
        self.begun =
            begun.or_else(|error| is_code(&error, ERROR_IO_PENDING).then_some(()).ok_or(error));
        if self.begun.is_err() {
            // SAFETY: the handle is open.
            unsafe { SetEvent(self.event.as_raw_handle()) };
        }
    }

    /// Never blocks.
    pub fn take(&mut self) -> io::Result<Vec<u8>> {
        self.begun.as_ref().map_err(io::Error::kind)?;
        let mut len = 0;
        // SAFETY: `begin` started this read.
        let ended = check(unsafe {
            GetOverlappedResult(
                self.pipe.as_raw_handle(),
                &raw const (*self.read).overlapped,
                &mut len,
                FALSE,
            )
        });
        match ended {
            Err(error) if is_code(&error, ERROR_IO_INCOMPLETE) => {
                Err(io::ErrorKind::WouldBlock.into())
            }
            Err(error) => Err(error),
            Ok(()) => {
                // SAFETY: the read has ended, so the OS no longer writes there.
                let bytes = unsafe { &(*self.read).bytes }[..len as usize].to_vec();
                self.begin();
                Ok(bytes)
            }
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        if self.begun.is_ok() {
            // SAFETY: `begin` started this read.
            let _ = unsafe { cut_short(self.pipe.as_handle(), &raw const (*self.read).overlapped) };
        }
        // SAFETY: it is from a `Box`, and no read is going.
        drop(unsafe { Box::from_raw(self.read) });
    }
}
