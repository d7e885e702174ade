//! Takes each frame's scene through prepare, record and submit, in a ring of packets.
//!
//! A frame with time to spare renders at once, which keeps latency low. One without leaves its
//! scene to be rendered beside the next frame's simulation. No frame waits for the GPU: if every
//! packet is with it, the frame goes undrawn.

mod native;
mod thumbnails;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::UVec2;
pub(crate) use native::Native;
use tactus_frame::{Presenter, Timings, World};
use tactus_gpu::{GpuError, Picture};
use tactus_jobs::{Handle, Tier};
use tactus_profiler::trace::names::{LATENCY, SKIPPED_FRAMES, UNDRAWN_FRAMES};
use tactus_profiler::{plot, render_frame};
use tactus_render::{FramePacket, Renderer, Scene, cull_static, prepare};
use tactus_window::WindowLink;
use thumbnails::Thumbnails;

use crate::Window;
use crate::host::own;
use crate::launch::{DEFAULT_SIZE, notice};
use crate::overlay::Overlay;

/// Rendering that is over sooner than this is not worth a job of its own.
const WORTH_A_JOB: Duration = Duration::from_micros(30);
/// Nor is culling a static world of which so few cells were last in view.
const CELLS_WORTH_A_JOB: usize = 4;

/// Where a [`Screen`] sends its frames, and at what pace.
pub(crate) struct Outlet {
    /// `None` if frames stop at their draw lists.
    pub(crate) renderer: Option<Renderer>,
    pub(crate) window: Option<WindowLink>,
    pub(crate) overlay: Option<Overlay>,
    /// `None` if frames are unpaced.
    pub(crate) period: Option<Duration>,
    /// How many packets there are.
    pub(crate) depth: usize,
    pub(crate) frame_threads: usize,
}

pub(crate) struct Screen {
    renderer: Option<Renderer>,
    window: Option<WindowLink>,
    overlay: Option<Overlay>,
    thumbnails: Thumbnails,
    /// `None` if frames are unpaced.
    period: Option<Duration>,
    /// When the next frame is due.
    next_frame: Instant,
    /// Paced frames that ran and were not drawn.
    pub(crate) undrawn: u64,
    /// Slots that passed with no frame, in a wait for the GPU.
    pub(crate) skipped: u64,
    /// Whether a frame's rendering may run beside the next one's simulation.
    overlaps: bool,
    /// From sampling input until the frame was presented or, with no GPU, prepared.
    pub(crate) latency: Timings,
    /// The last frame's scene, size and number. The world has the scene only while draw systems run.
    scene: Scene,
    size: UVec2,
    frame: u64,
    /// When the input of `scene` was sampled, if it has yet to be rendered.
    unrendered: Option<Instant>,
    render_time: Duration,
    free: Vec<FramePacket>,
    in_flight: VecDeque<InFlight>,
    has_complained: bool,
}

struct InFlight {
    packet: Handle<FramePacket, GpuError>,
    input_sampled: Instant,
}

impl Screen {
    /// Takes over the world's scene.
    pub(crate) fn new(world: &mut World, outlet: Outlet) -> Self {
        let Outlet { renderer, window, overlay, period, depth, frame_threads } = outlet;
        Self {
            renderer,
            period,
            next_frame: Instant::now(),
            undrawn: 0,
            skipped: 0,
            window,
            overlay,
            thumbnails: Thumbnails::default(),
            frame: 0,
            overlaps: depth > 1 && frame_threads > 1,
            latency: Timings::default(),
            scene: std::mem::take(own(world)),
            size: DEFAULT_SIZE,
            unrendered: None,
            render_time: Duration::ZERO,
            free: std::iter::repeat_with(FramePacket::default).take(depth).collect(),
            in_flight: VecDeque::with_capacity(depth),
            has_complained: false,
        }
    }

    fn render(&mut self) {
        let Some(input_sampled) = self.unrendered.take() else { return };
        let _frame = render_frame();
        self.reclaim();
        let (Some(mut packet), started) = (self.free.pop(), Instant::now()) else {
            return self.note_undrawn();
        };
        // A spare packet may lie unused for long, and would keep dropped models in memory.
        self.free.iter_mut().for_each(FramePacket::release_models);
        // Nothing is drawn for a hidden window, as for a minimised one.
        let is_hidden = self.window.as_ref().is_some_and(WindowLink::is_hidden);
        prepare(&self.scene, if is_hidden { UVec2::ZERO } else { self.size }, &mut packet);
        if let Some(renderer) = &self.renderer {
            packet.cover(self.overlay.as_mut().and_then(|overlay| overlay.layer(self.size)));
            renderer.record(&mut packet);
            self.in_flight.push_back(InFlight { packet: renderer.draw(packet), input_sampled });
            self.thumbnails.take(renderer.gpu(), self.frame);
            plot("gpu queue", renderer.gpu().chore_count() as f64);
            plot("frames in flight", self.in_flight.len() as f64);
        } else {
            self.note_latency(input_sampled.elapsed());
            self.free.push(packet);
        }
        self.render_time = started.elapsed();
    }

    /// Takes back the packets that the GPU has finished with.
    fn reclaim(&mut self) {
        while let Some(frame) = self.in_flight.pop_front_if(|frame| frame.packet.is_done()) {
            let packet = frame.packet.wait().map_err(|why| self.complain(why)).unwrap_or_default();
            if let Some(at) = packet.presented_at() {
                self.note_latency(at - frame.input_sampled);
            }
            self.free.push(packet);
        }
    }

    fn note_undrawn(&mut self) {
        if self.period.is_some() {
            self.undrawn += 1;
            plot(UNDRAWN_FRAMES, self.undrawn as f64);
        }
    }

    fn note_latency(&mut self, latency: Duration) {
        self.latency.record(latency);
        plot(LATENCY, latency.as_secs_f64() * 1e3);
    }

    fn complain(&mut self, why: GpuError) {
        if !std::mem::replace(&mut self.has_complained, true) {
            notice(format_args!("a frame was not drawn: {why}"));
        }
    }

    /// Gives up the frames that the GPU has not started, which are not worth waiting for at exit.
    pub(crate) fn stop(&mut self) {
        self.reclaim();
        self.in_flight.drain(..).for_each(|frame| frame.packet.cancel());
    }

    /// Draws the last frame's scene, which may have gone undrawn, and reads it back. It waits for
    /// the uploads and pipelines that are under way.
    pub(crate) fn redraw(&mut self, renderer: &Renderer) -> Result<Picture, GpuError> {
        let mut packet = FramePacket::default();
        packet.cover(self.overlay.as_mut().and_then(|overlay| overlay.finished_layer(self.size)));
        renderer.gpu().finish_chores().wait()?;
        prepare(&self.scene, self.size, &mut packet);
        renderer.draw_finished(packet).wait()?;
        let picture = renderer.gpu().read_frame();
        // No more frames are coming to grant it a budget.
        picture.set_tier(Tier::Critical);
        picture.wait()
    }
}

impl Presenter for Screen {
    fn wait_for_room(&mut self) {
        self.thumbnails.deliver(self.frame);
        if self.window.as_ref().is_some_and(WindowLink::take_overlay_toggle) {
            self.overlay.iter_mut().for_each(Overlay::toggle);
        }
        let oldest = self.in_flight.front_mut().filter(|_| self.free.is_empty());
        // Only for a display's sake is a frame put off.
        if let Some((oldest, period)) = oldest.zip(self.window.as_ref().and(self.period)) {
            let due = self.next_frame;
            let periods_behind =
                |at: Instant| at.saturating_duration_since(due).div_duration_f64(period) as u64;
            let (asked, deadline) = (Instant::now(), Instant::now() + 2 * period);
            oldest.packet.wait_until(deadline);
            // Any longer was a stall, and not the GPU.
            let skipped = periods_behind(Instant::now().min(deadline)) - periods_behind(asked);
            if skipped > 0 {
                self.skipped += skipped;
                plot(SKIPPED_FRAMES, self.skipped as f64);
            }
        }
        self.reclaim();
    }

    fn has_work(&self) -> bool {
        self.unrendered.is_some()
            || self.free.last().is_some_and(|next| next.stats().static_cells >= CELLS_WORTH_A_JOB)
    }

    fn beside_simulation(&mut self) {
        if self.unrendered.is_some() {
            self.render();
        } else if let Some(next) = self.free.last_mut() {
            cull_static(&self.scene, self.size, next);
        }
    }

    fn lend(&mut self, world: &mut World) {
        self.size = self.window.as_ref().map_or(DEFAULT_SIZE, WindowLink::size);
        own::<Window>(world).size = self.size;
        self.scene.clear();
        std::mem::swap(&mut self.scene, own(world));
    }

    fn commit(&mut self, world: &mut World, input_sampled: Instant, next_frame: Instant) {
        std::mem::swap(&mut self.scene, own(world));
        (self.unrendered, self.frame) = (Some(input_sampled), self.frame + 1);
        self.next_frame = next_frame;
        let would_be_late = Instant::now() + self.render_time > next_frame;
        if !(self.overlaps && would_be_late && self.render_time > WORTH_A_JOB) {
            self.render();
        }
    }
}

#[cfg(test)]
mod tests;
