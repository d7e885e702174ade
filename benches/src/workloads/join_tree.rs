//! A binary tree of joins, timed per leaf.

use std::hint::black_box;

use serde::{Deserialize, Serialize};

use crate::drivers::Driver;
use crate::timing::Effort;
use crate::trial::Figures;
use crate::work::compute;

/// A leaf's work. It returns 1, so that a tree's sum is its audit.
pub trait Leaf: Fn() -> u64 + Copy + Send + Sync {}

impl<F: Fn() -> u64 + Copy + Send + Sync> Leaf for F {}

/// A scheduler that can join all the way down to the leaves.
pub trait Trees: Driver {
    /// The sum of the leaves of a tree of `depth`.
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64;
}

/// A join that hands its halves no context, so that one recursion serves.
pub trait Join: Copy + Send + Sync {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64);

    fn descend(self, depth: u32, leaf: impl Leaf) -> u64 {
        if depth == 0 {
            return leaf();
        }
        let half = move || self.descend(depth - 1, leaf);
        let (left, right) = self.join(half, half);
        left + right
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JoinTree {
    pub depth: u32,
    pub leaf_steps: u32,
}

impl JoinTree {
    pub fn measure(self, driver: &mut impl Trees, effort: Effort) -> Figures {
        match self.leaf_steps {
            // Even a call would be a large part of the figure.
            0 => self.measure_with(driver, effort, || black_box(1)),
            steps => self.measure_with(driver, effort, move || {
                compute(steps);
                1
            }),
        }
    }

    fn measure_with(self, driver: &mut impl Trees, effort: Effort, leaf: impl Leaf) -> Figures {
        let leaves = 1 << self.depth;
        let nanos = driver.time_frames(effort, |driver| {
            assert_eq!(driver.sum(self.depth, leaf), leaves, "leaves that ran");
        });
        Figures::of(nanos / leaves as f64)
    }
}
