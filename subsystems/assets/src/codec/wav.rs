//! Finds the format and the samples of a WAV file, whatever lengths its writer left in it.
//!
//! A program that writes to a pipe cannot go back to fill in the lengths, and leaves zero or a
//! huge number there. Any other length that is longer than the file means truncation.

use crate::error::{Fault, malformed};
use crate::format::u32_at;

const RIFF_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// SoX, arecord and FFmpeg mark a length as unknown with various numbers above this.
const UNKNOWN_LENGTH: u32 = 0x7FFF_0000;

/// Returns a header with true lengths and no other chunks, and the samples that it describes.
pub(super) fn normalise(file: &[u8]) -> Result<(Vec<u8>, &[u8]), Fault> {
    let mut format = None;
    let mut at = RIFF_HEADER;
    loop {
        let length = u32_at(file, at + 4)
            .ok_or_else(|| Fault::Truncated("the file ends before its samples begin".into()))?;
        let (tag, rest) = (&file[at..at + 4], &file[at + CHUNK_HEADER..]);
        if tag == b"data" {
            let format = format.ok_or_else(|| malformed!("no format precedes the samples"))?;
            let chunks_follow = u32_at(file, 4)
                .is_some_and(|riff| riff < UNKNOWN_LENGTH && riff as usize > at + CHUNK_HEADER);
            let unknown = length >= UNKNOWN_LENGTH || (length == 0 && !chunks_follow);
            let data = if unknown { rest } else { body("the sample data", rest, length)? };
            return Ok((header(format, data), data));
        }
        let chunk = body("a chunk", rest, length)?;
        if tag == b"fmt " {
            check_format(chunk)?;
            format = Some(chunk);
        }
        at += CHUNK_HEADER + chunk.len().next_multiple_of(2);
    }
}

fn body<'a>(name: &str, rest: &'a [u8], length: u32) -> Result<&'a [u8], Fault> {
    rest.get(..length as usize).ok_or_else(|| Fault::short(name, rest.len(), length.into()))
}

fn check_format(format: &[u8]) -> Result<(), Fault> {
    const EXTENSIBLE: u16 = 0xFFFE;
    let field = |offset| {
        let bytes = format.get(offset..).and_then(<[u8]>::first_chunk);
        bytes.copied().map(u16::from_le_bytes).ok_or_else(|| malformed!("its format is too short"))
    };
    let codec = if field(0)? == EXTENSIBLE { field(24)? } else { field(0)? };
    let name = match codec {
        // Integer, float, A-law and µ-law samples.
        0x01 | 0x03 | 0x06 | 0x07 => return Ok(()),
        0x02 | 0x11 => "ADPCM".into(),
        0x31 => "GSM".into(),
        0x55 => "MP3".into(),
        other => format!("{other:#06x}"),
    };
    Err(Fault::Unsupported(format!("the {name} codec in WAV")))
}

fn header(format: &[u8], data: &[u8]) -> Vec<u8> {
    let length = |chunk: &[u8]| (chunk.len() as u32).to_le_bytes();
    let padding = &[0][..format.len() % 2];
    let opening = b"RIFF\xFF\xFF\xFF\xFFWAVEfmt ";
    [opening, &length(format)[..], format, padding, b"data", &length(data)].concat()
}
