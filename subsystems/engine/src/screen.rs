//! Passes frames to the GPU thread through a ring of packets, without ever waiting inside a frame.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tactus_frame::{Res, ResMut, Systems, World};
use tactus_gpu::{Gpu, GpuError, Picture};
use tactus_jobs::Handle;
use tactus_render::{FramePacket, Renderer, Scene, prepare};

use crate::Window;
use crate::host::own;
use crate::launch::notice;

/// One frame is drawn while the next is simulated. More would only add latency.
const MOST_IN_FLIGHT: usize = 2;

/// Adds the packet that is being filled, and the system that fills it, after the game's own.
pub(crate) fn install(world: &mut World, draw: &mut Systems) {
    world.insert(FramePacket::default());
    draw.add(
        "prepare",
        |scene: Res<Scene>, window: Res<Window>, mut packet: ResMut<FramePacket>| {
            prepare(&scene, window.size(), &mut packet);
        },
    );
}

pub(crate) struct Screen {
    renderer: Option<Renderer>,
    in_flight: VecDeque<Handle<FramePacket, GpuError>>,
    spare: Vec<FramePacket>,
    has_complained: bool,
}

impl Screen {
    pub(crate) fn new(renderer: Option<Renderer>) -> Self {
        Self { renderer, in_flight: VecDeque::new(), spare: Vec::new(), has_complained: false }
    }

    /// Lets the display set the pace, for at most `patience`.
    pub(crate) fn wait_for_room(&mut self, patience: Duration) {
        if self.in_flight.len() == MOST_IN_FLIGHT {
            self.in_flight[0].wait_until(Instant::now() + patience);
        }
    }

    /// Sends the prepared packet, unless the GPU is too far behind to take it.
    pub(crate) fn submit(&mut self, world: &mut World) {
        while let Some(drawn) = self.in_flight.pop_front_if(|drawn| drawn.is_done()) {
            match drawn.wait() {
                Ok(packet) => self.spare.push(packet),
                Err(_) if self.has_complained => {}
                Err(why) => {
                    notice(format_args!("a frame was not drawn: {why}"));
                    self.has_complained = true;
                }
            }
        }
        if let Some(renderer) =
            self.renderer.as_ref().filter(|_| self.in_flight.len() < MOST_IN_FLIGHT)
        {
            let packet = std::mem::replace(own(world), self.spare.pop().unwrap_or_default());
            self.in_flight.push_back(renderer.draw(packet));
        }
    }
}

/// Frames that have not started are not worth waiting for at exit.
impl Drop for Screen {
    fn drop(&mut self) {
        self.in_flight.iter().for_each(Handle::cancel);
    }
}

/// Draws the last frame's scene, which the GPU may have skipped, and reads it back.
pub(crate) fn redraw(
    world: &mut World,
    renderer: &Renderer,
    gpu: &Gpu,
) -> Result<Picture, GpuError> {
    let (size, mut packet) = (own::<Window>(world).size(), FramePacket::default());
    prepare(own(world), size, &mut packet);
    renderer.draw(packet).wait()?;
    gpu.read_frame().wait()
}
