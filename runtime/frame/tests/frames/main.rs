//! Worlds, systems and the coordinator, through the public API.

mod later;
mod shadow;
mod store;
mod support;
mod systems;
