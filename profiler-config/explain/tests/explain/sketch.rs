//! Writes a trace by hand, in milliseconds, with a budget of 10.

use std::ops::Range;
use std::time::Duration;

use tactus_explain::{Analysis, Trace};
use tactus_profiler::trace::{Definition, Kind, Lane, Record, Role, Urgency};

pub const MS: u64 = 1_000_000;

pub struct Sketch(pub Trace);

impl Sketch {
    /// Starts with a coordinator that is in a frame of this length.
    pub fn frame(ms: u64) -> Self {
        let trace = Trace { cores: 2, budget: Some(Duration::from_millis(10)), ..Trace::default() };
        Self(trace).lane("main", Role::Coordinator).with(Kind::Frame, "frame", 0..ms, 1)
    }

    /// What follows goes on a new lane.
    pub fn lane(mut self, name: &str, role: Role) -> Self {
        self.0.lanes.push(Lane { name: name.into(), role, ..Lane::default() });
        self
    }

    pub fn span(self, kind: Kind, name: &str, ms: Range<u64>) -> Self {
        self.with(kind, name, ms, 0)
    }

    /// Spans come before those inside them.
    pub fn with(mut self, kind: Kind, name: &str, ms: Range<u64>, detail: u64) -> Self {
        let lane = self.0.lanes.last_mut().unwrap();
        let site = Definition::Site { name: name.into(), file: "game.rs".into(), line: 1 };
        lane.definitions.push(site);
        let (start, end) = (ms.start * MS, ms.end * MS);
        let around = |it: &&Record| it.kind.is_span() && it.start <= start && end <= it.end;
        let urgency = match lane.role {
            Role::Coordinator | Role::Worker => Urgency::Critical,
            Role::Background => Urgency::Background,
            Role::Device | Role::Helper => Urgency::None,
        };
        let (depth, site) =
            (lane.records.iter().filter(around).count() as u8, lane.definitions.len() as u32);
        lane.records.push(Record { kind, urgency, depth, site, start, end, detail });
        self
    }

    /// A graph with the id 7.
    pub fn graph(mut self, ms: Range<u64>, edges: &[(u32, u32)]) -> Self {
        let definitions = &mut self.0.lanes.last_mut().unwrap().definitions;
        definitions.push(Definition::Shape { nodes: 100, edges: edges.into() });
        let shape = definitions.len() as u64;
        self.with(Kind::Graph, "graph", ms, 7 | shape << 32)
    }

    pub fn preempted(self, ms: Range<u64>) -> Self {
        self.with(Kind::Stall, "", ms.clone(), (ms.end - ms.start) * MS)
    }

    pub fn ready(self, id: u64, ms: u64) -> Self {
        self.with(Kind::Ready, "", ms..ms, id)
    }

    pub fn analyse(&self) -> Analysis {
        Analysis::new(&Trace::from_bytes(&self.0.to_bytes()).unwrap())
    }
}
