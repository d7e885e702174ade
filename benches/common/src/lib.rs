//! The work, statistics, inputs and process handling that both benchmark programs use.

mod process;
mod terrain;
mod timing;
mod work;

pub use process::{end_within, output_within, succeed_within};
pub use terrain::terrain;
pub use timing::{quantile, time};
pub use work::{compute, leak, scramble};
