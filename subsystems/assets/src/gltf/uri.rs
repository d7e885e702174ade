//! Where a buffer or an image is: in its URI, or in a file inside the model's folder.

use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use crate::error::Fault;

pub(super) enum Uri<'a> {
    Data(DataUrl<'a>),
    /// A relative path with no `..` in it.
    File(PathBuf),
}

impl<'a> Uri<'a> {
    pub fn parse(uri: &'a str) -> Result<Self, Fault> {
        if let Ok(data) = DataUrl::process(uri) {
            return Ok(Self::Data(data));
        }
        // A damaged data URI can be megabytes long.
        let refusal = || Fault::OutsideFolder(uri.chars().take(200).collect());
        path_inside_folder(uri).map(Self::File).ok_or_else(refusal)
    }
}

fn path_inside_folder(uri: &str) -> Option<PathBuf> {
    // Exporters on Windows write backslashes.
    let decoded = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let has_scheme_or_drive = uri.split('/').next()?.contains(':');
    if has_scheme_or_drive || decoded.contains(char::is_control) {
        return None;
    }
    let mut path = PathBuf::new();
    for component in Path::new(&decoded).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    path.file_name().is_some().then_some(path)
}
