//! The analysis: on traces written by hand for exact answers, and on real programs.

#[cfg(target_os = "linux")]
mod burn;
mod causes;
#[cfg(target_os = "linux")]
mod corpus;
mod odd_traces;
mod prediction;
#[cfg(target_os = "linux")]
mod programs;
mod sketch;
mod undrawn;
