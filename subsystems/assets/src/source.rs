//! The bytes that a decoder works from.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tactus_helpers::Bytes;

use crate::error::{Fault, malformed};

/// A file that has been read, and the others that its decoder has asked for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub(crate) file: Bytes,
    pub(crate) companions: BTreeMap<PathBuf, Bytes>,
}

impl Source {
    /// The file's content.
    pub fn bytes(&self) -> &[u8] {
        &self.file
    }

    /// The file as UTF-8 text, without any byte order mark.
    pub fn text(&self) -> Result<&str, Fault> {
        let text = str::from_utf8(self.bytes()).map_err(|why| malformed!("it has {why}"))?;
        Ok(text.strip_prefix('\u{FEFF}').unwrap_or(text))
    }

    /// The contents of other files, named from this one's folder.
    ///
    /// If any has yet to be read this gives [`Fault::Needs`]. Pass that on with `?`: the files are
    /// then read and the decoder is called again, so ask early and for all at once.
    pub fn companions<N: AsRef<Path>>(&self, names: &[N]) -> Result<Vec<&[u8]>, Fault> {
        let names = || names.iter().map(N::as_ref);
        let found = names().map(|name| self.companions.get(name).map(|bytes| &bytes[..]));
        found
            .collect::<Option<_>>()
            .ok_or_else(|| Fault::Needs(names().map(PathBuf::from).collect()))
    }
}

/// `folder` joined with `name`, with no `.` or `..` left, unless that leaves `root`.
pub(crate) fn join_inside(root: &Path, folder: &Path, name: &Path) -> Option<PathBuf> {
    let mut below = folder.strip_prefix(root).ok()?.to_owned();
    for component in name.components() {
        match component {
            Component::Normal(name) => below.push(name),
            Component::CurDir => {}
            Component::ParentDir if below.pop() => {}
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    below.file_name().map(|_| root.join(&below))
}
