//! Turns a scene into draw lists, on the CPU alone.

mod globals;
mod instances;
mod overlay;
mod sprites;

use glam::UVec2;
use tactus_jobs::join;
use tactus_profiler::zone;

pub(crate) use globals::Globals;
use instances::InstanceLists;
pub(crate) use instances::{DrawList, InstanceData};
use overlay::Overlay;
pub(crate) use overlay::Quad;
pub(crate) use sprites::Sprite;
use sprites::Sprites;

use crate::Scene;
use crate::bounds::Frustum;

/// All that the GPU thread needs to draw one frame. It borrows nothing from the scene, so the
/// game can go on to the next frame. Prepare it again to reuse its memory.
#[derive(Default)]
pub struct FramePacket {
    pub(crate) size: UVec2,
    pub(crate) globals: Globals,
    pub(crate) instances: InstanceLists,
    pub(crate) sprites: Sprites,
    pub(crate) overlay: Overlay,
}

/// What is left of a scene after culling and batching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PacketStats {
    /// Instances that the camera may see.
    pub visible: usize,
    /// Instances that may cast a shadow into the shadow volume.
    pub shadow_casters: usize,
    /// Groups of instances that are drawn together, over all passes.
    pub batches: usize,
    /// Point lights in use.
    pub lights: usize,
    /// Particles and decals that the camera may see.
    pub sprites: usize,
    /// Glyphs, their shadows, and panels.
    pub hud_quads: usize,
}

impl FramePacket {
    /// Counts what this packet draws.
    pub fn stats(&self) -> PacketStats {
        let InstanceLists { solid, blended, shadow, .. } = &self.instances;
        PacketStats {
            visible: solid.instances.len(),
            shadow_casters: shadow.instances.len(),
            batches: solid.batches.len() + blended.batches.len() + shadow.batches.len(),
            lights: self.globals.light_count(),
            sprites: self.sprites.sorted.len(),
            hud_quads: self.overlay.quads.len(),
        }
    }
}

impl std::fmt::Debug for FramePacket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("FramePacket").field(&self.size).field(&self.stats()).finish()
    }
}

/// Fills `packet` with `scene` as seen on a screen of `size` pixels.
///
/// It shares the work among the calling thread's workers, if it has any.
pub fn prepare(scene: &Scene, size: UVec2, packet: &mut FramePacket) {
    let _zone = zone("prepare frame");
    let screen = size.max(UVec2::ONE).as_vec2();
    let FramePacket { globals, instances, sprites, overlay, .. } = packet;
    *globals = Globals::new(scene, screen);
    let camera = Frustum::new(globals.world_to_clip);
    let sun = Frustum::new(globals.world_to_shadow);
    join(
        || instances.fill(scene, &camera, &sun),
        || join(|| sprites.fill(scene, &camera), || overlay.fill(scene, screen)),
    );
    packet.size = size;
}

/// An integer that sorts as `distance` does; the bits of non-negative floats are in order.
fn sortable(distance: f32) -> u32 {
    distance.max(0.0).abs().to_bits()
}
