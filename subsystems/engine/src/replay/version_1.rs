//! Rewrites a replay of version 1, which had no axes and no actions, in the present layout.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2};
use tactus_frame::RequestId;

use super::format::append;

/// The title, the options, the systems and the starting hash.
type Header = (String, BTreeMap<String, String>, Vec<String>, u64);
/// The keys held and pressed, the cursor, and whether it moved.
type Keys = (u128, u128, Option<Vec2>, bool);
/// The input, the window's size, the slipped results and the hashes.
type Step = (Keys, UVec2, Vec<RequestId>, Vec<u32>);

const NO_AXES: Option<()> = None;
const NO_ACTIONS: &[()] = &[];

pub(super) fn upgrade(body: &[u8]) -> postcard::Result<Vec<u8>> {
    let mut upgraded = Vec::new();
    let (header, mut unread) = postcard::take_from_bytes::<Header>(body)?;
    append(&mut upgraded, &(header, NO_ACTIONS));
    while !unread.is_empty() {
        let ((keys, window, slipped, hashes), rest) = postcard::take_from_bytes::<Step>(unread)?;
        append(&mut upgraded, &(keys, NO_AXES, window, slipped, hashes, NO_ACTIONS));
        unread = rest;
    }
    Ok(upgraded)
}
