//! Reads a whole file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The most bytes that one read returns: 1 GiB.
pub const LARGEST_FILE: u64 = 1 << 30;

pub(crate) fn whole(path: &Path) -> io::Result<Vec<u8>> {
    // Before opening: a pipe with no writer would block the thread for good.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder, not a file"));
    } else if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    }
    check_size(metadata.len())?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize)?;
    // The file may have grown since.
    check_size(File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > LARGEST_FILE {
        let limit = format!("it is larger than the limit of {} GiB", LARGEST_FILE >> 30);
        return Err(io::Error::new(ErrorKind::FileTooLarge, limit));
    }
    Ok(())
}
