//! Refuses the Vorbis codebooks that symphonia would panic on as it opens the stream.
//!
//! The layout is that of section 3.2.1 of the Vorbis I specification. Any other flaw is left for
//! symphonia to name.

use std::io;

use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};

use crate::error::{Fault, malformed};

pub(super) const SETUP_MAGIC: &[u8] = b"\x05vorbis";

const CODEBOOK_SYNC: u32 = 0x56_4342;
const LONGEST_CODEWORD: u32 = 32;

/// symphonia's own limit, far above the 8 that encoders use.
const MOST_DIMENSIONS: u32 = 32;

/// `setup` is what follows the [`SETUP_MAGIC`].
pub(super) fn check_codebooks(setup: &[u8]) -> Result<(), Fault> {
    let mut reader = BitReaderRtl::new(setup);
    let mut read = |width| reader.read_bits_leq32(width);
    for number in 0..=read(8).unwrap_or(0) {
        if !is_possible(&mut read).unwrap_or(false) {
            return Err(malformed!("its Vorbis codebook {number} is damaged"));
        }
    }
    Ok(())
}

/// Reads one codebook.
fn is_possible(read: &mut impl FnMut(u32) -> io::Result<u32>) -> io::Result<bool> {
    let (sync, dimensions, entries) = (read(24)?, read(16)?, read(24)?);
    if sync != CODEBOOK_SYNC || !(1..=MOST_DIMENSIONS).contains(&dimensions) {
        return Ok(false);
    }
    let is_ordered = read(1)? == 1;
    if is_ordered {
        let (mut length, mut left) = (read(5)? + 1, entries);
        while left > 0 {
            match left.checked_sub(read(left.ilog2() + 1)?) {
                Some(rest) if length <= LONGEST_CODEWORD => (length, left) = (length + 1, rest),
                _ => return Ok(false),
            }
        }
    } else {
        let is_sparse = read(1)? == 1;
        for _ in 0..entries {
            if !is_sparse || read(1)? == 1 {
                read(5)?;
            }
        }
    }

    let values = match read(4)? {
        0 => return Ok(true),
        1 => lattice_side(entries, dimensions),
        2 => Some(entries * dimensions),
        _ => None,
    };
    let Some(values) = values else { return Ok(false) };
    let (_least, _step, width, _is_sequence) = (read(32)?, read(32)?, read(4)? + 1, read(1)?);
    (0..values).try_for_each(|_| read(width).map(drop)).map(|()| true)
}

/// The whole root of `entries`, if symphonia's way of finding it, in 32 bits, gives the right one.
fn lattice_side(entries: u32, dimensions: u32) -> Option<u32> {
    let side = (entries as f32).powf(1.0 / dimensions as f32) as u32;
    let fits = side.checked_pow(dimensions)?..(side + 1).checked_pow(dimensions)?;
    fits.contains(&entries).then_some(side)
}
