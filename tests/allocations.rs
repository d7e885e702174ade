//! The engine's own frame machinery allocates nothing once warm.
//!
//! This counts for the whole process, so it is the only test in its binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use tactus::frame::FrameRate;
use tactus::prelude::*;

const FRAMES: u64 = 1500;
/// Buffers grow whenever a worker gets more of the items than ever before, which becomes rare but
/// has no last frame. So the test looks for this many frames in a row with no allocation.
const QUIET_FRAMES: usize = 200;

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Uses stores, snapshots, buffers, stages, sound and every kind of drawing.
fn game(counts: Arc<Mutex<Vec<u64>>>) -> App {
    let beep = Clip::new(8000, 1, vec![0.1; 100]);
    App::new("steady")
        .objects(
            (0..5000).map(|n| vec3((n % 70) as f32 * 0.1, 0.0, (n / 70) as f32 * -0.1)).collect(),
        )
        .buffer::<Vec3>()
        .load(|content| content.add_model(Shape::sphere(0.1, Color::WHITE)).wait())
        .system("bob", |mut balls: Write<Vec3>, mut splashes: Emit<Vec3>, time: Res<Time>| {
            let splashes = splashes.shared();
            balls.par_update(|id, ball| {
                ball.y = (time.seconds() as f32 + ball.x).sin() * 0.01;
                id.index().is_multiple_of(50).then(|| splashes.push(id, *ball));
            });
        })
        .stage("react")
        .system("beep", move |splashes: Emitted<Vec3>, audio: Res<Audio>| {
            splashes.first().map(|&at| audio.play(&beep, Play::at(at)));
            counts.lock().unwrap().push(ALLOCATIONS.load(Relaxed));
        })
        .draw(
            "draw",
            |mut scene: ResMut<Scene>,
             balls: Read<Vec3>,
             before: Prev<Vec3>,
             model: Res<ModelId>| {
                scene.extract(balls.pages(), |page, out| {
                    for (id, ball) in page.iter() {
                        out.draw(
                            *model,
                            Mat4::from_translation(before.get(id).unwrap_or(ball).midpoint(*ball)),
                        );
                    }
                });
                scene.particle(Vec3::ZERO, 1.0, Color::WHITE);
                scene.light(Vec3::Y, 5.0, Color::WHITE);
                scene.text(Anchor::TOP, Vec2::ZERO, format_args!("{} balls", balls.len()));
            },
        )
}

#[test]
fn warm_frames_allocate_nothing() {
    for (workers, pipeline_depth, hz) in [(0, 1, 0.0), (1, 2, 0.0), (3, 3, 0.0), (1, 2, 2000.0)] {
        let counts = Arc::new(Mutex::new(Vec::with_capacity(FRAMES as usize)));
        let settings = Settings {
            headless: true,
            gpu: false,
            frames: Some(FRAMES),
            frame_rate: FrameRate::from_hz(hz),
            workers: Some(workers),
            pipeline_depth,
            ..Settings::default()
        };
        game(counts.clone()).run_with(settings).unwrap();
        let counts = counts.lock().unwrap();
        let quiet = counts.chunk_by(PartialEq::eq).map(<[_]>::len).max().unwrap();
        assert!(
            counts[0] > 0 && quiet >= QUIET_FRAMES,
            "{workers} workers: at most {quiet} quiet frames"
        );
    }
}
