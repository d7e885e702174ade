//! Plots and messages.

use std::fmt::Display;
use std::io::{Cursor, Write};

use crate::trace::Kind;
use crate::{Label, is_on, local, tracy};

/// In bytes. A longer message is cut.
const LONGEST_MESSAGE: usize = 240;

/// Adds `value` to the plot called `name`. Once per frame is about right.
#[track_caller]
#[inline]
pub fn plot(name: &'static str, value: f64) {
    if is_on() && value.is_finite() {
        let label = Label::new(name);
        local::record(|lane| lane.instant(Kind::Plot, Some(&label), value.to_bits()));
        tracy::plot(name, value);
    }
}

/// Puts up to 240 bytes of text on this thread's timeline. With `format_args!` it allocates
/// nothing, and formats only if the profiler is on.
#[inline]
pub fn message(text: impl Display) {
    if is_on() {
        send(&text);
    }
}

#[inline(never)]
fn send(text: &dyn Display) {
    let mut buffer = [0; LONGEST_MESSAGE];
    let text = format_into(&mut buffer, text);
    local::record(|lane| lane.message(text));
    tracy::viewer().inspect(|client| client.message(text, 0));
}

/// As much of `text` as fits.
pub(crate) fn format_into(buffer: &mut [u8], text: impl Display) -> &str {
    let mut cursor = Cursor::new(&mut *buffer);
    // The only error is that the buffer is full.
    let _ = write!(cursor, "{text}");
    let length = cursor.position() as usize;
    buffer[..length].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
