//! The scheduler through its public API: one module per primitive.

mod background;
mod combine;
mod counter;
mod current;
mod event;
mod gather;
#[cfg(target_os = "linux")]
mod giving_way;
mod graph;
mod handle;
mod isolation;
mod join;
mod lock;
mod loops;
mod named_threads;
mod per_worker;
mod raised;
mod random_graphs;
mod random_tasks;
mod scope;
mod support;
mod tiers;
mod waiting;
mod waking;
