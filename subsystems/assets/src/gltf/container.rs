//! The GLB container: a header, then chunks that each have a length and a type.

use crate::error::{Fault, malformed};
use crate::format::u32_at;

const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// Returns the JSON chunk, and the binary chunk if there is one.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let (Some(version), Some(length)) = (u32_at(file, 4), u32_at(file, 8)) else {
        return Err(Fault::short("the GLB header", file.len(), HEADER as u64));
    };
    if version != 2 {
        return Err(Fault::Unsupported(format!("glTF {version}.0")));
    }
    if length as usize > file.len() {
        return Err(Fault::short("the file", file.len(), length.into()));
    }

    let (mut json, mut binary) = (None, None);
    let mut rest = file.get(HEADER..length as usize).unwrap_or_default();
    while let Some(([size @ .., a, b, c, d], after)) = rest.split_first_chunk::<CHUNK_HEADER>() {
        let (body, after) = after
            .split_at_checked(u32::from_le_bytes(*size) as usize)
            .ok_or_else(|| malformed!("a GLB chunk runs past the end of the file"))?;
        match &[*a, *b, *c, *d] {
            b"JSON" => json = json.or(Some(body)),
            b"BIN\0" => binary = binary.or(Some(body)),
            _ => {}
        }
        rest = after;
    }
    let json = json.ok_or_else(|| malformed!("the GLB has no JSON chunk"))?;
    // The padding should be spaces, but some exporters write zeros.
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok((&json[..json.len() - padding], binary))
}
