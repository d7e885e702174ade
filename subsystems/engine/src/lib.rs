//! Tactus: a multithreaded game engine runtime.
//!
//! A game is resources, and systems that say by their parameters which of them they use.
//!
//! ```
//! use tactus::prelude::*;
//!
//! struct Ball(Vec3);
//!
//! let app = App::new("ball")
//!     .resource(Ball(Vec3::ZERO))
//!     .load(|content| content.add_model(Shape::sphere(1.0, Color::hex(0xd03020))).wait())
//!     .system("roll", |mut ball: ResMut<Ball>, input: Res<Input>, time: Res<Time>| {
//!         ball.0.x += input.axis(Key::A, Key::D) * 5.0 * time.step();
//!     })
//!     .draw("show", |mut scene: ResMut<Scene>, ball: Res<Ball>, model: Res<ModelId>| {
//!         scene.draw(*model, Mat4::from_translation(ball.0));
//!     });
//!
//! // `app.run()` would open a window.
//! let settings = Settings { headless: true, gpu: false, frames: Some(3), ..Settings::default() };
//! assert_eq!(app.run_with(settings)?.frames, 3);
//! # Ok::<(), tactus::Error>(())
//! ```
//!
//! Every game has the resources [`Time`](frame::Time), [`Input`](window::Input), [`Window`],
//! [`Scene`](render::Scene), [`Audio`](audio::Audio), [`Io`](io::Io), [`Content`] and
//! [`Spawner`](jobs::Spawner).
//!
//! With no display, sound card or GPU, a game still runs: it draws offscreen, mixes offline or
//! draws nothing, and says so in one line on standard error.
#![forbid(unsafe_code)]

mod app;
mod cli;
mod content;
mod devices;
mod error;
mod home;
mod host;
mod inspect;
mod interrupt;
mod launch;
mod loading;
mod music;
mod notice;
mod output;
mod overlay;
mod profile;
mod replay;
mod report;
mod save;
mod screen;
mod session;
mod settings;
mod window_resource;

pub use app::App;
pub use cli::{EngineOptions, exit_with};
pub use content::Content;
pub use error::{Error, Result};
pub use inspect::{Inspection, inspect};
pub use music::Music;
pub use notice::notice;
pub use profile::Profiling;
pub use replay::Replay;
pub use report::{FrameTimes, Report, ThreadEntry};
pub use save::Save;
pub use settings::{AssetOverrides, MOST_WORKERS, Settings, Tracy};
pub use window_resource::Window;
pub use {
    glam, tactus_assets as assets, tactus_audio as audio, tactus_config as config,
    tactus_explain as explain, tactus_frame as frame, tactus_gpu as gpu, tactus_helpers as helpers,
    tactus_io as io, tactus_jobs as jobs, tactus_physics as physics, tactus_platform as platform,
    tactus_profiler as profiler, tactus_render as render, tactus_window as window,
};

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/games.md")]
#[doc = include_str!("../../../docs/input.md")]
#[doc = include_str!("../../../docs/assets.md")]
#[doc = include_str!("../../../docs/drawing.md")]
#[doc = include_str!("../../../docs/models.md")]
#[doc = include_str!("../../../docs/gpu.md")]
#[doc = include_str!("../../../docs/frame.md")]
#[doc = include_str!("../../../docs/profiling.md")]
#[doc = include_str!("../../../docs/sound.md")]
#[doc = include_str!("../../../docs/threads.md")]
struct Manual;

/// What most games use.
pub mod prelude {
    pub use glam::{FloatExt, IVec2, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, ivec2, vec2, vec3};
    pub use tactus_assets::{Asset, AssetSettings, Group};
    pub use tactus_audio::{Audio, Bus, Clip, Play, VoiceId};
    pub use tactus_frame::{
        Emit, Emitted, Id, Later, Objects, Prev, Read, Res, ResMut, Snapshot, StepRate, Store,
        Time, Turns, Write,
    };
    pub use tactus_jobs::{Handle, ParallelSlice, Spawner, Tier};
    pub use tactus_physics::{
        Body, BodyId, Collision, Joint, JointId, Layers, Motion, Part, Physics, Solid, Touch,
    };
    pub use tactus_render::{
        Aabb, Ambient, Anchor, Camera, Color, Fog, Image, Look, ModelId, ModelSlot, ProxyId, Scene,
        Shape, Sky, Sun,
    };
    pub use tactus_window::{Axis, Binding, Input, Key};

    pub use crate::{App, Content, Music, Save, Settings, Window};
}
