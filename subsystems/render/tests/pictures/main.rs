//! Draws offscreen on a real adapter, and checks the pixels.

mod lighting;
mod materials;
mod overlays;
mod studio;
