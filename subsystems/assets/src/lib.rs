//! Loads glTF models and WAV, FLAC, Ogg Vorbis and MP3 sounds without holding up a frame.
//!
//! ```no_run
//! # use tactus_assets::AssetError;
//! # fn load(io: tactus_io::Io, jobs: tactus_jobs::Spawner) -> Result<(), AssetError> {
//! let assets = tactus_assets::Assets::new(io, jobs);
//! let ship = assets.load_model("ship.glb");
//! let engine = assets.load_sound("engine.ogg");
//! println!("{} triangles, {} s", ship.wait()?.triangles(), engine.wait()?.seconds());
//! # Ok(()) }
//! ```
//!
//! - A load returns a handle at once. The I/O thread reads, and a background task decodes in
//!   slices that give way to the frame.
//! - A file's content tells its format; its name does not matter.
//! - Bad input is an [`AssetError`] that names the file and the cause in one line.
//! - What loads is safe to use unchecked: indices are in range and numbers are finite.
//! - A file that would decode past the size limits is refused before the memory is taken.
#![forbid(unsafe_code)]

mod animation;
mod assets;
mod codec;
mod error;
mod format;
mod gltf;
mod limits;
mod material;
mod model;
mod sound;

pub use animation::{Animation, Attachment, Channel, Clip, Interpolation, Joint, Property};
pub use assets::{Asset, Assets};
pub use error::{AssetError, Fault};
pub use material::{AlphaMode, Filter, Image, Material, Texture, Wrap};
pub use model::{Instance, Mesh, Model, Primitive};
pub use sound::Sound;
