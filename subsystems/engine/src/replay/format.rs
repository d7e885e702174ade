//! The replay file.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | `TACTUSRP` |
//! | 2 | The format's version, little-endian |
//! | any | A [`Header`] and then a [`Step`] for each step, in postcard's encoding |
//! | 8 | The XXH3 of all before it, little-endian |
//!
//! Version 1 had no axes and no actions. It is [upgraded](super::version_1) as it is opened.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use serde::{Deserialize, Serialize};
use tactus_frame::RequestId;
use tactus_window::{ActionState, Input};
use xxhash_rust::xxh3::xxh3_64;

use super::version_1;

const MAGIC: &[u8; 8] = b"TACTUSRP";
const VERSION: u16 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) title: String,
    /// What the game needs to set itself up the same way again.
    pub(crate) options: BTreeMap<String, String>,
    /// The step systems, in the order of each step's hashes.
    pub(crate) systems: Vec<String>,
    /// The state hash before the first step.
    pub(crate) start: u64,
    /// The game's actions, which steps name by their place here.
    pub(crate) actions: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) input: Input,
    pub(super) window: UVec2,
    pub(super) slipped: Vec<RequestId>,
    pub(super) hashes: Vec<u32>,
    /// Those that are not at rest, as the game saw them, so that bindings do not matter.
    pub(super) actions: Vec<(usize, ActionState)>,
}

pub(super) fn begin(header: &Header) -> Vec<u8> {
    let mut file = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    append(&mut file, header);
    file
}

pub(super) fn append(file: &mut Vec<u8>, part: &impl Serialize) {
    postcard::to_io(part, file).expect("these types always serialise");
}

pub(super) fn seal(mut file: Vec<u8>) -> Vec<u8> {
    file.extend(xxh3_64(&file).to_le_bytes());
    file
}

/// Checks the whole file, and returns its header and the bytes of its steps.
pub(super) fn open(file: &[u8]) -> Result<(Header, Arc<[u8]>), String> {
    let damaged = || "the replay is truncated or damaged".to_owned();
    let rest = file.strip_prefix(MAGIC).ok_or("it is not a Tactus replay")?;
    let (&version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u16::from_le_bytes(version);
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "the replay has format version {version}, and this engine reads 1 to {VERSION}"
        ));
    }
    let (body, &checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
    if xxh3_64(&file[..file.len() - checksum.len()]) != u64::from_le_bytes(checksum) {
        return Err(damaged());
    }
    let body: Cow<_> = match version {
        1 => version_1::upgrade(body).map_err(|_| damaged())?.into(),
        _ => body.into(),
    };
    let (header, steps): (Header, _) = postcard::take_from_bytes(&body).map_err(|_| damaged())?;
    let mut unread = steps;
    while !unread.is_empty() {
        let whole = |(step, _): &(Step, _)| {
            step.hashes.len() == header.systems.len()
                && step.slipped.is_sorted()
                && step.actions.iter().all(|&(at, _)| at < header.actions.len())
        };
        unread = postcard::take_from_bytes(unread).ok().filter(whole).ok_or_else(damaged)?.1;
    }
    Ok((header, steps.into()))
}
