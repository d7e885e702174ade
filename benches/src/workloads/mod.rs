//! The families of workload. Each owns its work, its timing and its audit.

mod batch;
mod graph;
mod hitch;
mod join_tree;
mod loops;
mod ping_pong;

use serde::{Deserialize, Serialize};

use crate::engine::Scene;

pub use batch::Batch;
pub use graph::{Dag, Graph, Shape};
pub use hitch::{Backlog, Hitch};
pub use join_tree::{Join, JoinTree, Leaf, Trees};
pub use loops::{Items, Loop, Nest, Setting};
pub use ping_pong::PingPong;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Workload {
    Loop(Loop),
    Nest(Nest),
    JoinTree(JoinTree),
    Graph(Graph),
    /// Jobs that borrow, spawned one by one in a scope.
    Scope(Batch),
    /// Jobs that could outlive their caller, spawned one by one and then waited for.
    Tasks(Batch),
    PingPong(PingPong),
    Hitch(Hitch),
    /// More than a scheduler can do alone.
    Engine(Scene),
}

impl Workload {
    /// The length of the loop that a grain would apply to.
    pub fn loop_len(self) -> Option<usize> {
        match self {
            Self::Loop(Loop { items, .. }) | Self::Hitch(Hitch { frame: items, .. }) => {
                Some(items.len)
            }
            Self::Nest(nest) => Some(nest.inner),
            Self::Graph(graph) => graph.shape.widths().into_iter().max(),
            Self::JoinTree(_)
            | Self::Scope(_)
            | Self::Tasks(_)
            | Self::PingPong(_)
            | Self::Engine(_) => None,
        }
    }

    pub fn measures_cpu_time(self) -> bool {
        matches!(self, Self::Loop(Loop { setting: Setting::Paced { .. }, .. }))
    }
}
