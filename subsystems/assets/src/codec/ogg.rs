//! Names the codecs that an Ogg file may hold and that cannot be decoded here.

use super::span::Span;
use crate::error::Fault;

/// How each codec's first packet begins.
const FOREIGN: &[(&[u8], &str)] =
    &[(b"OpusHead", "Opus"), (b"Speex", "Speex"), (b"CELT", "CELT"), (b"\x80theora", "Theora")];

pub(super) fn check_codec(file: &Span) -> Result<(), Fault> {
    /// A page's fixed header ends with the length of the table that comes before its packets.
    const TABLE_LENGTH: usize = 26;
    let file = file.peek(0, 512)?;
    let first_packet = file
        .get(TABLE_LENGTH)
        .and_then(|&table| file.get(TABLE_LENGTH + 1 + usize::from(table)..))
        .unwrap_or_default();
    match FOREIGN.iter().find(|(magic, _)| first_packet.starts_with(magic)) {
        Some((_, name)) => Err(Fault::Unsupported(format!("the {name} codec"))),
        None => Ok(()),
    }
}
