//! Runs the scheduler's real protocol files under loom, and proves that the models can fail.
//!
//! The files take their primitives from `super::sync`, so here they get loom's. `models` holds a
//! module for each of them, and `sweep` weakens each of their orderings in turn.
//!
//! A model is explored up to two preemptions, or three when `TACTUS_FULL` is set.
#![allow(unsafe_code)]

mod explore;
mod futex;
mod once;
mod sweep;
mod sync;
mod weakening;

mod models {
    mod deque;
    mod idle;
    mod inbox;
    mod latch;
    mod list;
    mod parker;
    mod shares;
    mod tally;
    mod task_state;
}

#[path = "../../src/protocol/deque.rs"]
mod deque;
#[expect(dead_code, reason = "hints need no model")]
#[path = "../../src/protocol/idle.rs"]
mod idle;
#[path = "../../src/protocol/inbox.rs"]
mod inbox;
#[path = "../../src/protocol/latch.rs"]
mod latch;
#[path = "../../src/protocol/list.rs"]
mod list;
#[path = "../../src/protocol/shares.rs"]
mod shares;
#[path = "../../src/protocol/tally.rs"]
mod tally;
#[expect(dead_code, reason = "what only reads a snapshot needs no model")]
#[path = "../../src/protocol/task_state.rs"]
mod task_state;
#[path = "../../src/tier.rs"]
mod tier;

/// The platform's parker names `std` directly, so it is given a `std` with loom's word in it.
mod parker {
    mod std {
        pub use ::std::time;

        pub mod sync {
            pub mod atomic {
                pub use ::std::sync::atomic::Ordering;

                pub use crate::sync::AtomicU32;
            }
        }
    }

    include!("../../../platform/src/parker.rs");
}

use futex::{futex_wait, futex_wake_all};
use tier::Tier;
