//! Where a buffer or an image is: in its URI, or in another file.

use std::path::PathBuf;

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use crate::error::Fault;

/// No system opens a longer path, and an error may quote it.
const LONGEST_NAME: usize = 4096;

pub(super) enum Uri<'a> {
    Data(DataUrl<'a>),
    /// From the model's folder. Whoever reads it checks where it leads.
    File(PathBuf),
}

impl<'a> Uri<'a> {
    pub fn parse(uri: &'a str) -> Result<Self, Fault> {
        if let Ok(data) = DataUrl::process(uri) {
            return Ok(Self::Data(data));
        }
        // A damaged data URI can be megabytes long.
        let refusal = || Fault::OutsideRoot(uri.chars().take(200).collect());
        file_name(uri).map(Self::File).ok_or_else(refusal)
    }
}

fn file_name(uri: &str) -> Option<PathBuf> {
    // Exporters on Windows write backslashes.
    let decoded = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let has_scheme_or_drive = uri.split('/').next()?.contains(':');
    let is_name =
        !has_scheme_or_drive && !decoded.is_empty() && !decoded.contains(char::is_control);
    (is_name && decoded.len() <= LONGEST_NAME).then(|| decoded.into())
}
