//! What the compiler must refuse. Each case is followed by a twin that differs in one place and
//! passes, so a case cannot fail for another reason.

mod fork;
mod graph;
mod loops;
mod tasks;
