//! The scheduler through its public API: one module per primitive.

mod background;
mod graph;
mod handle;
mod isolation;
mod join;
mod loops;
mod scope;
mod support;
