//! The three things that can take the mix.

mod clocked;
mod health;
mod ring;
mod source;
mod speakers;
mod stepped;

pub(crate) use self::clocked::Clocked;
pub(crate) use self::ring::Underruns;
pub(crate) use self::speakers::Speakers;
pub(crate) use self::stepped::Stepped;

pub(crate) enum Sink {
    Speakers(Speakers),
    Clocked(Clocked),
    Stepped(Stepped),
}
