//! Loads that are shared, raised, cancelled, evicted and repeated, with a loader of the tests' own.

mod budget;
mod chain;
mod reload;
mod rig;
mod roots;
