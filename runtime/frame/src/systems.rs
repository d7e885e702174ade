//! Turns plain functions into a graph, by what they read and write.

use std::collections::HashMap;

use tactus_jobs::{Graph, GraphBuilder, NodeId};
use tactus_profiler::Label;

use crate::param::Access;
use crate::{Param, World};

/// A function of up to ten [`Param`]s.
pub trait System<Params>: Send + 'static {
    #[doc(hidden)]
    fn accesses() -> Vec<Access>;

    #[doc(hidden)]
    fn call(&mut self, world: &World, slots: &[usize]);
}

macro_rules! systems_up_to {
    () => { systems_up_to!(@one); };
    ($first:ident $($rest:ident)*) => {
        systems_up_to!(@one $first $($rest)*);
        systems_up_to!($($rest)*);
    };
    (@one $($param:ident)*) => {
        // The first bound infers the parameters, and the second takes them at any lifetime.
        impl<Func, $($param: Param),*> System<($($param,)*)> for Func
        where
            Func: FnMut($($param),*) + FnMut($($param::Of<'_>),*) + Send + 'static,
        {
            fn accesses() -> Vec<Access> {
                vec![$($param::access()),*]
            }

            #[allow(non_snake_case, unused_variables, reason = "names come from the type list")]
            fn call(&mut self, world: &World, slots: &[usize]) {
                let &[$($param),*] = slots else { unreachable!("one slot per parameter") };
                let function: &mut dyn FnMut($(<$param>::Of<'_>),*) = self;
                function($(<$param>::fetch(world, $param)),*);
            }
        }
    };
}
systems_up_to!(A B C D E F G H I J);

/// Why systems cannot run on a world.
#[derive(Debug, thiserror::Error)]
pub enum SystemError {
    /// A system asks for a resource that the world lacks.
    #[error("the system {0} needs a `{1}`, and no such resource was added")]
    Missing(Label, &'static str),
    /// A system has two parameters for one resource, and one of them writes.
    #[error("the system {0} takes `{1}` twice; one `ResMut` can both read and write it")]
    Twice(Label, &'static str),
}

type Call = Box<dyn FnMut(&World, &[usize]) + Send>;

/// Systems in the order in which they were added.
#[derive(Default)]
pub struct Systems(Vec<(Label, Vec<Access>, Call)>);

/// The systems that a new user of one resource may have to wait for.
#[derive(Default)]
struct Users {
    writer: Option<NodeId>,
    readers_since: Vec<NodeId>,
}

impl Systems {
    /// Adds a system, under `name` in the profiler and in errors.
    #[track_caller]
    pub fn add<P, S: System<P>>(&mut self, name: &'static str, mut system: S) {
        let call = move |world: &World, slots: &[usize]| system.call(world, slots);
        self.0.push((Label::new(name), S::accesses(), Box::new(call)));
    }

    /// These systems, and then `later`.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// Builds the graph for `world`, whose result is that of running the systems in order.
    pub fn compile(self, world: &World) -> Result<Graph<'static, World>, SystemError> {
        let mut graph = GraphBuilder::new();
        let mut users = HashMap::<usize, Users>::new();
        for (label, accesses, mut call) in self.0 {
            let slots = find_slots(label, &accesses, world)?;
            let own_slots = slots.clone();
            let node = graph.labelled_node(label, move |world| call(world, &own_slots));
            for (access, slot) in accesses.iter().zip(slots) {
                let users = users.entry(slot).or_default();
                users.writer.into_iter().for_each(|writer| graph.edge(writer, node));
                if access.writes {
                    users.readers_since.drain(..).for_each(|reader| graph.edge(reader, node));
                    users.writer = Some(node);
                } else {
                    users.readers_since.push(node);
                }
            }
        }
        Ok(graph.build().expect("edges lead only to systems that were added later"))
    }
}

fn find_slots(label: Label, accesses: &[Access], world: &World) -> Result<Vec<usize>, SystemError> {
    let slot = |access: &Access| {
        let uses = accesses.iter().filter(|other| other.kind == access.kind).count();
        if access.writes && uses > 1 {
            return Err(SystemError::Twice(label, access.name));
        }
        world.slot(access.kind).ok_or(SystemError::Missing(label, access.name))
    };
    accesses.iter().map(slot).collect()
}
