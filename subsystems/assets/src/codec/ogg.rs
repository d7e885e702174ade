//! Looks at an Ogg file's first packets, for a codec or a header that cannot be decoded here.

use super::span::Span;
use super::vorbis;
use crate::error::Fault;

/// How each codec's first packet begins.
const FOREIGN: &[(&[u8], &str)] =
    &[(b"OpusHead", "Opus"), (b"Speex", "Speex"), (b"CELT", "CELT"), (b"\x80theora", "Theora")];

/// A page's fixed header, which ends with the length of its table of segments.
const PAGE_HEADER: u64 = 27;

/// A shorter segment ends its packet.
const FULL_SEGMENT: u8 = 255;

/// Vorbis has three: identification, comments and setup.
const HEADER_PACKETS: usize = 3;

pub(super) fn check_headers(file: &Span) -> Result<(), Fault> {
    let packets = first_packets(file)?;
    if let Some((_, name)) = FOREIGN.iter().find(|(magic, _)| packets[0].starts_with(magic)) {
        return Err(Fault::Unsupported(format!("the {name} codec")));
    }
    // The last packet has not ended.
    let mut whole = packets[..packets.len() - 1].iter();
    let setup = whole.find_map(|packet| packet.strip_prefix(vorbis::SETUP_MAGIC));
    setup.map_or(Ok(()), vorbis::check_codebooks)
}

/// The packets of the pages that hold the headers, as far as those follow one another.
fn first_packets(file: &Span) -> Result<Vec<Vec<u8>>, Fault> {
    let (mut packets, mut at) = (vec![Vec::new()], 0);
    while packets.len() <= HEADER_PACKETS {
        let header = file.peek(at, PAGE_HEADER)?;
        let [b'O', b'g', b'g', b'S', .., segments] = header[..] else { break };
        let table = file.peek(at + PAGE_HEADER, segments.into())?;
        at += PAGE_HEADER + u64::from(segments);
        let body = file.peek(at, table.iter().copied().map(u64::from).sum())?;
        at += body.len() as u64;
        let mut rest = &body[..];
        for length in table {
            let Some(segment) = rest.split_off(..usize::from(length)) else { return Ok(packets) };
            packets.last_mut().expect("there is one from the start").extend(segment);
            if length < FULL_SEGMENT {
                packets.push(Vec::new());
            }
        }
    }
    Ok(packets)
}
