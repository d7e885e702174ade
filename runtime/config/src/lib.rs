//! Reads `tactus.toml`: its top level, and then the section for one platform over that.
//!
//! A type says which keys it has by asking for them. Any other key in the file is an error that
//! names the nearest one, so a new setting is one line:
//!
//! ```
//! use tactus_config::{Configure, File, Result, Table};
//! use tactus_platform::Platform;
//!
//! #[derive(Default)]
//! struct Game {
//!     lives: usize,
//!     cache_bytes: usize,
//! }
//!
//! impl Configure for Game {
//!     fn configure(&mut self, table: &mut Table) -> Result<()> {
//!         table.read("lives", &mut self.lives, |value| value.whole(1..=9))?;
//!         table.section("cache", |cache| {
//!             cache.read("size", &mut self.cache_bytes, |value| value.bytes(0..=1 << 30))
//!         })
//!     }
//! }
//!
//! let text = "lives = 3\ncache.size = '2 MiB'\n[android]\nlives = 5";
//! let mut game = Game::default();
//! File::new("game.toml", text.as_bytes()).apply(Platform::Android, &mut game)?;
//! assert_eq!((game.lives, game.cache_bytes), (5, 2 << 20));
//! # Ok::<(), tactus_config::ConfigError>(())
//! ```
#![forbid(unsafe_code)]

mod file;
mod nearest;
mod table;
mod threads;
mod value;

pub use file::{ConfigError, File, Result};
pub use table::{Configure, Table};
pub use value::{Value, format_size};
