//! A few pages of a file, which the I/O thread reads ahead of a decoder.
//!
//! symphonia pulls its bytes through blocking calls. So the task awaits the pages that it will want
//! before each packet, and only a miss blocks: in a header with a large picture, or in the search
//! for the end of a chained Ogg stream.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, TryLockError};

use tactus_io::{Io, IoError};
use tactus_jobs::Handle;

use super::span::Bytes;

const PAGE_BYTES: u64 = 64 << 10;

/// Pages from the last one read that are fetched before a packet: more than any usual one takes.
const PAGES_AHEAD: u64 = 3;

/// Enough for those, and for both ends of the file as it is opened.
const PAGES_KEPT: usize = 8;

pub(super) struct Pages {
    io: Io,
    path: PathBuf,
    len: u64,
    /// Only the decoder's task uses it, on whichever thread that runs, so nobody waits for it.
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// With their numbers, the least recently wanted first.
    pages: VecDeque<(u64, Vec<u8>)>,
    last_read: u64,
    /// Why a miss failed, which a decoder may swallow or take for the end of the file.
    error: Option<IoError>,
}

impl Pages {
    pub async fn open(io: Io, path: PathBuf) -> Result<Self, IoError> {
        let target = path.clone();
        let len = io.reading(&path, move || Ok(target.metadata()?.len())).await?;
        Ok(Self { io, path, len, cache: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Fetches the start and the end, where headers and tags are.
    pub async fn fetch_ends(&self) -> Result<(), IoError> {
        self.fetch_from((self.len / PAGE_BYTES).saturating_sub(1)).await?;
        self.fetch_from(0).await
    }

    /// Fetches what follows the last read.
    pub async fn fetch_ahead(&self) -> Result<(), IoError> {
        let first = self.cache().last_read;
        self.fetch_from(first).await
    }

    pub fn take_error(&self) -> Option<IoError> {
        self.cache().error.take()
    }

    async fn fetch_from(&self, first: u64) -> Result<(), IoError> {
        for number in (first..first + PAGES_AHEAD).filter(|number| number * PAGE_BYTES <= self.len)
        {
            if self.cache().find(number).is_none() {
                let page = self.read(number).await?;
                self.cache().keep(number, page);
            }
        }
        Ok(())
    }

    fn read(&self, number: u64) -> Handle<Vec<u8>, IoError> {
        self.io.read_range(&self.path, number * PAGE_BYTES..(number + 1) * PAGE_BYTES)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        match self.cache.try_lock() {
            Ok(cache) => cache,
            Err(TryLockError::Poisoned(cache)) => cache.into_inner(),
            Err(TryLockError::WouldBlock) => unreachable!("one task reads the pages"),
        }
    }
}

impl Bytes for Pages {
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let (number, mut cache) = (offset / PAGE_BYTES, self.cache());
        cache.last_read = number;
        if cache.find(number).is_none() {
            match self.read(number).wait() {
                Ok(page) => cache.keep(number, page),
                Err(error) => cache.error = Some(error),
            }
        }
        let page = cache.find(number).ok_or(io::ErrorKind::Other)?;
        page.get((offset % PAGE_BYTES) as usize..).unwrap_or_default().read(into)
    }
}

impl Cache {
    fn find(&mut self, number: u64) -> Option<&[u8]> {
        let page = self.pages.remove(self.pages.iter().position(|page| page.0 == number)?)?;
        self.pages.push_back(page);
        self.pages.back().map(|(_, bytes)| &bytes[..])
    }

    fn keep(&mut self, number: u64, bytes: Vec<u8>) {
        if self.pages.len() == PAGES_KEPT {
            self.pages.pop_front();
        }
        self.pages.push_back((number, bytes));
    }
}
