//! A file that appears under its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// Written beside its destination under a temporary name, and removed if it is never published.
///
/// Its calls block, so use it inside [`Io::writing`](crate::Io::writing).
pub struct StagedFile {
    file: File,
    /// `None` for a device or a pipe, which must be written in place and not replaced.
    rename: Option<(TempPath, PathBuf)>,
}

impl StagedFile {
    /// Starts a file that will replace `path`, making its folder if need be.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { file: File::options().write(true).open(path)?, rename: None });
        }
        // Through a link, replace the file that it points to.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        // Created as any file is, so that it gets the usual permissions and not private ones.
        let staged =
            tempfile::Builder::new().prefix(".tactus-").make_in(folder, |at| File::create_new(at));
        let (file, temporary) = staged.map(NamedTempFile::into_parts)?;
        existing.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        Ok(Self { file, rename: Some((temporary, path)) })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Flushes what has been written, so that [`publish`](Self::publish) has little left to do.
    pub fn flush(&self) -> io::Result<()> {
        self.rename.as_ref().map_or(Ok(()), |_| self.file.sync_data())
    }

    /// Flushes the file to the disk, and gives it its name.
    pub fn publish(self) -> io::Result<()> {
        let Some((temporary, path)) = self.rename else { return Ok(()) };
        self.file.sync_all()?;
        temporary.persist(&path)?;
        // Makes the new name outlast a power cut. Not every system can flush a folder.
        let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}
