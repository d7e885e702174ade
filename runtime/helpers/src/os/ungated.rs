//! Where a helper cannot see the game's gate, and gives way by its OS priority alone.

use std::io;

use tactus_platform::gate::Gate;

use super::File;

pub(crate) fn gate_file(_: &Gate) -> io::Result<Option<File>> {
    Ok(None)
}

pub(crate) fn open_gate(_: Vec<File>) -> io::Result<Option<Gate>> {
    Ok(None)
}
