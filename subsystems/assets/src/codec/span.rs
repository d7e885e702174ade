//! Part of a sound file, whether that is in memory or read as it is needed.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::io::MediaSource;

use crate::error::Fault;

/// A file that can be read at any offset.
pub(super) trait Bytes: Send + Sync {
    /// Copies some of the bytes from `offset`, which is inside the file, and returns how many.
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize>;
}

impl Bytes for &[u8] {
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        (&self[offset as usize..]).read(into)
    }
}

/// A range of a file, which reads as a file of its own.
#[derive(Clone)]
pub(super) struct Span<'a> {
    file: Arc<dyn Bytes + 'a>,
    start: u64,
    len: u64,
    position: u64,
}

impl<'a> Span<'a> {
    pub fn whole(file: Arc<dyn Bytes + 'a>, len: u64) -> Self {
        Self { file, start: 0, len, position: 0 }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// As much of `range` as there is.
    pub fn part(&self, range: Range<u64>) -> Self {
        let (start, end) = (range.start.min(self.len), range.end.min(self.len));
        let len = end.saturating_sub(start);
        Self { file: self.file.clone(), start: self.start + start, len, position: 0 }
    }

    /// Up to `count` bytes from `offset`.
    pub fn peek(&self, offset: u64, count: u64) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        let read = self.part(offset..offset + count).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| super::fault(error.into()))
    }
}

impl Read for Span<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let most = self.len.saturating_sub(self.position).min(into.len() as u64) as usize;
        if most == 0 {
            return Ok(0);
        }
        let count = self.file.read_at(self.start + self.position, &mut into[..most])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Span<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Span<'_> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}
