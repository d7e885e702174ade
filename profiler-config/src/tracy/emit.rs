//! Sends zones, plots, frame marks and thread names to Tracy.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use arc_swap::ArcSwapOption;
use tracy_client::{Client, PlotName};
use tracy_client_sys as sys;

use super::{tracy, viewer};
use crate::Label;
use crate::preset::preset;
use crate::signal::format_into;
use crate::span::Span;
use crate::trace::{Kind, Role, Urgency};

/// In bytes. Tracy's limit on a zone's name and file together is 64 KiB.
const LONGEST_NAME: usize = 256;

unsafe extern "C" {
    /// Tracy's C interface has no way to order threads, so this is its C++ function.
    #[cfg_attr(target_env = "msvc", link_name = "?SetThreadNameWithHint@tracy@@YAXPEBDH@Z")]
    #[cfg_attr(not(target_env = "msvc"), link_name = "_ZN5tracy21SetThreadNameWithHintEPKci")]
    fn set_thread_name_with_hint(name: *const c_char, group: i32);
}

/// A zone that a viewer has seen begin.
pub(crate) struct Shown {
    context: sys::___tracy_c_zone_context,
    connection: u32,
    kind: Kind,
}

/// A number for the present viewer, if there is one. A viewer gives up when it is sent the end of a
/// zone that began under the one before, as a parked thread's would.
fn connection(_: &Client) -> Option<u32> {
    /// Odd while a viewer is connected. Relaxed: it guards no data.
    static CHANGES: AtomicU32 = AtomicU32::new(0);
    let (seen, is_connected) = (CHANGES.load(Relaxed), Client::is_connected());
    let now = seen + u32::from((seen % 2 == 1) != is_connected);
    if now != seen {
        CHANGES.fetch_max(now, Relaxed);
    }
    is_connected.then_some(now)
}

pub(crate) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}

/// The series of frames that a zone of this kind belongs to. Tracy tells them apart by address.
fn frame_series(kind: Kind) -> Option<*const c_char> {
    static SIMULATION: &CStr = c"simulation";
    static RENDER: &CStr = c"render";
    match kind {
        Kind::Step => Some(SIMULATION.as_ptr()),
        Kind::Render => Some(RENDER.as_ptr()),
        _ => None,
    }
}

#[inline]
pub(crate) fn begin_zone(span: &Span, urgency: Urgency) -> Option<Shown> {
    if super::has_tracy_started() { show(span, urgency) } else { None }
}

#[inline(never)]
fn show(&Span { label, kind, .. }: &Span, urgency: Urgency) -> Option<Shown> {
    let client = tracy().filter(|_| preset().shows(kind))?;
    let connection = connection(&client)?;
    let mut buffer = [0; LONGEST_NAME];
    let name = match kind.prefix() {
        "" => shortened(label.name),
        prefix => format_into(&mut buffer, format_args!("{prefix}{}", label.name)),
    };
    let source = source(&client, name, &label, kind.colour(urgency));
    if let Some(series) = frame_series(kind) {
        // SAFETY: Tracy runs, and the name is static.
        unsafe { sys::___tracy_emit_frame_mark_start(series) };
    }
    // SAFETY: `source` was just allocated, and this call takes it over.
    let context = unsafe { sys::___tracy_emit_zone_begin_alloc(source, 1) };
    Some(Shown { context, connection, kind })
}

/// Allocates a description of a zone, which the call that begins the zone must take over.
pub(super) fn source(_: &Client, name: &str, label: &Label, colour: u32) -> u64 {
    let (line, file) = (label.location.line(), label.location.file());
    let (file, file_length) = (file.as_ptr().cast(), file.len());
    let (name, length) = (name.as_ptr().cast(), name.len());
    // SAFETY: Tracy runs, as the client shows, and copies the strings, whose lengths are right.
    unsafe {
        sys::___tracy_alloc_srcloc_name(line, file, file_length, name, length, name, length, colour)
    }
}

pub(crate) fn end_zone(shown: &Shown) {
    if tracy().and_then(|client| connection(&client)) == Some(shown.connection) {
        // SAFETY: Tracy runs, and a zone ends once, on the thread that began it.
        unsafe { sys::___tracy_emit_zone_end(shown.context) };
        if let Some(series) = frame_series(shown.kind) {
            // SAFETY: Tracy runs, and the name is static.
            unsafe { sys::___tracy_emit_frame_mark_end(series) };
        }
    }
}

pub(crate) fn name_thread(name: &str, role: Role) {
    // The viewer lists threads by this alone, and equals as they first appear.
    let number = name.rsplit('-').next().and_then(|last| last.parse().ok()).unwrap_or(u16::MAX);
    let place = (1 + role as i32) << u16::BITS | i32::from(number);
    if let Some((_, name)) = tracy().zip(CString::new(name.replace('\0', " ")).ok()) {
        // SAFETY: Tracy runs, and copies the name. The pinned version has this signature.
        unsafe { set_thread_name_with_hint(name.as_ptr(), place) };
    }
}

pub(crate) fn plot(name: &'static str, value: f64) {
    // Tracy tells plots apart by address, so all threads need one copy of each name.
    static NAMES: ArcSwapOption<BTreeMap<&'static str, PlotName>> = ArcSwapOption::const_empty();
    let Some(client) = viewer() else { return };
    let known = || NAMES.load().as_ref()?.get(name).copied();
    let add = || {
        let copy = PlotName::new_leak(shortened(name).replace('\0', " "));
        NAMES.rcu(|names| {
            let mut names = names.as_deref().cloned().unwrap_or_default();
            // Another thread's copy may have come first.
            names.entry(name).or_insert(copy);
            Some(names.into())
        });
        known()
    };
    if let Some(name) = known().or_else(add) {
        client.plot(name, value);
    }
}

/// Marks the boundary between two frames. The scheduler does so as each of its frames ends.
#[inline]
pub fn mark_frame() {
    if let Some(client) = tracy() {
        client.frame_mark();
    }
}
