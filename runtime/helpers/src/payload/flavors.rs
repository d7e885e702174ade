//! Where postcard writes and reads, with limits and checkpoints.

use postcard::{Error, Result, de_flavors, ser_flavors};

use super::CHECKPOINT_BYTES;

/// Reading stops at this depth of stack, so that no nesting in a reply can overflow the game's.
const MOST_STACK_BYTES: usize = 1 << 20;

/// Fails as soon as the output would pass a limit.
pub(super) struct Writer {
    bytes: Vec<u8>,
    limit: usize,
    pace: Pace,
}

impl Writer {
    pub fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), limit, pace: Pace::default() }
    }
}

impl ser_flavors::Flavor for Writer {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.try_extend(&[byte])
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() > self.limit - self.bytes.len() {
            return Err(Error::SerializeBufferFull);
        }
        self.bytes.extend_from_slice(bytes);
        self.pace.advance(bytes.len());
        Ok(())
    }

    fn finalize(self) -> Result<Vec<u8>> {
        Ok(self.bytes)
    }
}

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    stack_at_start: usize,
    pace: Pace,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, stack_at_start: stack_position(), pace: Pace::default() }
    }
}

impl<'a> de_flavors::Flavor<'a> for Reader<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    /// Each level of a recursive type starts with a tag or a length, which is read here.
    #[inline]
    fn pop(&mut self) -> Result<u8> {
        if stack_position().abs_diff(self.stack_at_start) > MOST_STACK_BYTES {
            return Err(Error::SerdeDeCustom);
        }
        Ok(self.try_take_n(1)?[0])
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }

    #[inline]
    fn try_take_n(&mut self, count: usize) -> Result<&'a [u8]> {
        self.pace.advance(count);
        self.rest.split_off(..count).ok_or(Error::DeserializeUnexpectedEnd)
    }

    fn finalize(self) -> Result<&'a [u8]> {
        Ok(self.rest)
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

/// The bytes since the last checkpoint.
#[derive(Default)]
struct Pace(usize);

impl Pace {
    #[inline]
    fn advance(&mut self, bytes: usize) {
        self.0 = self.0.saturating_add(bytes);
        if self.0 >= CHECKPOINT_BYTES {
            self.0 = 0;
            tactus_jobs::checkpoint();
        }
    }
}
