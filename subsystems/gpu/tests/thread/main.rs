//! The GPU thread on a real adapter, offscreen.

mod calls;
mod chores;
mod compute;
mod support;
