//! The game's executable, where it can be run only by its path.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

pub(crate) struct Program {
    path: PathBuf,
    version: (u64, SystemTime),
}

impl Program {
    pub fn own() -> io::Result<Self> {
        let path = env::current_exe()?;
        Ok(Self { version: version(&path)?, path })
    }

    /// Another version of the program may give other meanings to the same bytes.
    pub(super) fn path(&self) -> io::Result<&Path> {
        if version(&self.path)? != self.version {
            return Err(io::Error::other("it has been replaced since the game began"));
        }
        Ok(&self.path)
    }
}

fn version(path: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = fs::metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}
