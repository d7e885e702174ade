//! How inputs and results cross between processes.
//!
//! A value is serialised with postcard. A small one travels in the packet, and a large one in a
//! block of sealed shared memory. A large [`Buffer`] is a block of its own, which the serialised
//! value refers to by number, so the receiver uses it where it lies.

mod buffer;
mod flavors;
mod parcel;
pub mod plain;
mod region;

pub use buffer::{Buffer, BufferMut, Bytes};
pub(crate) use parcel::{Arrival, Parcel};
pub(crate) use region::{Sealed, Sender};

/// Long copies and conversions reach a checkpoint after this many bytes.
const CHECKPOINT_BYTES: usize = 16 << 10;

fn copy_with_checkpoints(from: &[u8], to: &mut [u8]) {
    for (from, to) in from.chunks(CHECKPOINT_BYTES).zip(to.chunks_mut(CHECKPOINT_BYTES)) {
        if from.len() == CHECKPOINT_BYTES {
            tactus_jobs::checkpoint();
        }
        to.copy_from_slice(from);
    }
}
