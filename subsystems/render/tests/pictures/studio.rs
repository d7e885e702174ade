//! A GPU thread and a plain scene to photograph.

use std::cell::RefCell;
use std::sync::mpsc::{Sender, channel};

use glam::{UVec2, Vec2, Vec3, uvec2, vec3};
use tactus_gpu::{Gpu, GpuSettings, GpuThread, Picture, Target};
use tactus_jobs::{Jobs, Tier};
use tactus_platform::{Role, ThreadSpec};
use tactus_render::*;

pub const SIZE: UVec2 = uvec2(320, 180);
pub const RED: Color = Color::rgb(1.0, 0.0, 0.0);
pub const GREEN: Color = Color::rgb(0.0, 1.0, 0.0);
pub const BLUE: Color = Color::rgb(0.0, 0.0, 1.0);

pub struct Studio {
    /// Looks down -Z from 10 units away at a black sky, in even white light with no sun.
    pub scene: Scene,
    pub quality: Quality,
    pub renderer: Renderer,
    slots: RefCell<Vec<ModelSlot>>,
    /// Dropped before the thread, as in the engine.
    jobs: Jobs,
    thread: GpuThread,
}

/// Runs `test` at each quality, unless this machine has no adapter and need not have one.
pub fn in_studio(test: impl Fn(&mut Studio)) {
    in_studio_with(GpuSettings::default(), test);
}

pub fn in_studio_with(settings: GpuSettings, test: impl Fn(&mut Studio)) {
    for quality in [Quality::Fast, Quality::Fine] {
        let (spec, jobs) = (ThreadSpec::new("gpu", Role::Gpu), Jobs::with_workers(0).unwrap());
        let thread = GpuThread::start(spec, Target::offscreen(), settings, jobs.spawner()).unwrap();
        if let Err(error) = thread.gpu().adapter().wait() {
            assert!(std::env::var_os("TACTUS_REQUIRE_DEVICES").is_none(), "{error}");
            return eprintln!("skipped: {error}");
        }
        let mut scene = Scene::default();
        scene.camera = Camera::new(vec3(0.0, 0.0, 10.0), Vec3::ZERO);
        scene.sun.color = Color::BLACK;
        scene.ambient = Ambient { above: Color::WHITE, below: Color::WHITE };
        scene.sky = Sky { zenith: Color::BLACK, horizon: Color::BLACK };
        test(&mut Studio {
            scene,
            quality,
            renderer: Renderer::new(thread.gpu(), quality),
            slots: RefCell::default(),
            jobs,
            thread,
        });
    }
}

impl Studio {
    pub fn upload(&self, data: impl Into<ModelData>) -> ModelId {
        let slot = self.slot();
        let filled = slot.fill(Model::new(data).unwrap());
        filled.set_tier(Tier::Critical);
        filled.wait().unwrap();
        self.slots.borrow_mut().push_mut(slot).id()
    }

    /// Keeps every background thread busy, so that no pipeline is built, until the result is dropped.
    pub fn block_background(&self) -> Vec<Sender<()>> {
        let block = |_| {
            let ((start, started), (release, released)) = (channel(), channel());
            let wait = move || (start.send(()), released.recv());
            drop(self.jobs.run(Tier::Background, "block", wait));
            started.recv().map(|()| release).unwrap()
        };
        let takes_any =
            |thread: &&tactus_platform::Thread| !thread.report().name.starts_with("urgent");
        self.jobs.threads().filter(takes_any).map(block).collect()
    }

    pub fn slot(&self) -> ModelSlot {
        Models::new(Some(self.renderer.clone())).slot()
    }

    pub fn shoot(&self) -> Photo {
        self.shoot_at(SIZE)
    }

    pub fn shoot_at(&self, size: UVec2) -> Photo {
        self.develop(self.record(size))
    }

    pub fn gpu(&self) -> Gpu {
        self.thread.gpu()
    }

    /// Runs the stages that come before the GPU thread's.
    pub fn record(&self, size: UVec2) -> FramePacket {
        let mut packet = FramePacket::default();
        prepare(&self.scene, size, &mut packet);
        self.renderer.record(&mut packet);
        packet
    }

    pub fn develop(&self, packet: FramePacket) -> Photo {
        self.read(self.renderer.draw_finished(packet).wait().unwrap())
    }

    /// Draws one frame as a game does, with whatever has arrived.
    pub fn snap(&self) -> Photo {
        self.read(self.renderer.draw(self.record(SIZE)).wait().unwrap())
    }

    fn read(&self, drawn: FramePacket) -> Photo {
        let (stats, picture) = (drawn.stats(), self.gpu().read_frame());
        picture.set_tier(Tier::Critical);
        let Picture { width, height, rgba } = picture.wait().unwrap();
        let pixels = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        Photo { pixels, stats, size: uvec2(width, height), camera: self.scene.camera }
    }
}

pub struct Photo {
    pub pixels: Vec<[u8; 3]>,
    pub stats: PacketStats,
    size: UVec2,
    camera: Camera,
}

impl Photo {
    /// The pixel at a place from (0, 0) to (1, 1).
    pub fn on_screen(&self, place: Vec2) -> [u8; 3] {
        let pixel = (place * self.size.as_vec2()).as_uvec2();
        self.pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// The pixel that shows a point in the world.
    pub fn at(&self, x: f32, y: f32, z: f32) -> [u8; 3] {
        let aspect = self.size.x as f32 / self.size.y as f32;
        self.on_screen(self.camera.project(vec3(x, y, z), aspect).unwrap())
    }

    /// The corners of the box around all that is bright, from (0, 0) to (1, 1).
    pub fn bright_area(&self) -> [Vec2; 2] {
        let bright = (0..).zip(&self.pixels).filter(|&(_, &pixel)| !hue(pixel).is_empty());
        let places = bright.map(|(i, _)| uvec2(i % self.size.x, i / self.size.x).as_vec2() + 0.5);
        let corners = [places.clone().reduce(Vec2::min), places.reduce(Vec2::max)];
        corners.map(|corner| corner.expect("something is bright") / self.size.as_vec2())
    }
}

/// The channels that are bright, such as `"rg"` for yellow.
pub fn hue(pixel: [u8; 3]) -> String {
    "rgb".chars().zip(pixel).filter(|&(_, level)| level > 110).map(|(name, _)| name).collect()
}
