//! What passes from the workers to the GPU thread, and counts of it.

use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;

use super::cells::VisibleCells;
use super::instances::InstanceLists;
use super::list::DrawList;
use super::overlay::Overlay;
use super::sprites::Sprites;
use super::{Batch, Globals};
use crate::draw::{Commands, Layer};

/// All that the GPU thread needs to draw one frame. It borrows nothing from the scene, so the
/// game can go on to the next frame. Prepare it again to reuse its memory, drawn or not.
#[derive(Default)]
pub struct FramePacket {
    /// Declared first: while the rest is held, dropping commands destroys nothing on the GPU.
    pub(crate) commands: Commands,
    pub(crate) size: UVec2,
    pub(crate) globals: Globals,
    pub(crate) instances: InstanceLists,
    pub(crate) cells: VisibleCells,
    pub(crate) sprites: Sprites,
    pub(crate) overlay: Overlay,
    pub(crate) layer: Option<Arc<dyn Layer>>,
}

/// What is left of a scene after culling and batching, and how it was drawn.
///
/// A model with animation counts as one instance for each part of it that moves on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PacketStats {
    /// Instances that the camera may see, static ones included.
    pub visible: usize,
    /// Instances that may cast a shadow into the shadow volume, static ones included.
    pub shadow_casters: usize,
    /// Groups of instances that are drawn together, over all passes.
    pub batches: usize,
    /// Point lights in use.
    pub lights: usize,
    /// Particles and decals that the camera may see.
    pub sprites: usize,
    /// Glyphs, their shadows, and panels.
    pub hud_quads: usize,
    /// Cells of static proxies that the camera may see.
    pub static_cells: usize,
    /// Whether `prepare` used the result of [`cull_static`](crate::cull_static).
    pub static_cull_reused: bool,
    /// Whether [`Renderer::record`](crate::Renderer::record) recorded the passes. Once the packet
    /// is drawn: whether those were the commands that were submitted.
    pub recorded_on_workers: bool,
    /// Once it is drawn: the cells, in either view, whose commands were built and cached after it.
    pub cells_built: usize,
    /// Once it is drawn: the cells, in either view, whose commands came from the cache.
    pub cells_reused: usize,
    /// Once it is drawn: the pipelines that were not built yet, so that a fallback drew for them.
    pub pipelines_missing: usize,
}

impl FramePacket {
    /// Lets go of the models that it draws, which it otherwise keeps until it is prepared again.
    pub fn release_models(&mut self) {
        self.commands = Commands::default();
        self.cells.clear();
        let InstanceLists { solid, blended, shadow, cast, .. } = &mut self.instances;
        [solid, blended, shadow].into_iter().for_each(DrawList::clear);
        cast.clear();
    }

    /// Sets what is drawn over the frame, until the next call.
    pub fn cover(&mut self, layer: Option<Arc<dyn Layer>>) {
        self.layer = layer;
    }

    /// When it was presented, if it has been since it was prepared.
    pub fn presented_at(&self) -> Option<Instant> {
        self.commands.presented_at
    }

    /// Counts what this packet draws.
    pub fn stats(&self) -> PacketStats {
        let InstanceLists { solid, blended, shadow, .. } = &self.instances;
        let seen = || self.cells.camera.iter().flat_map(|cell| &cell.solid).chain(&solid.batches);
        let cast = || self.cells.sun.iter().flat_map(|cell| &cell.shadow).chain(&shadow.batches);
        let size = |batch: &Batch| batch.instances.len();
        PacketStats {
            visible: seen().map(size).sum(),
            shadow_casters: cast().map(size).sum(),
            batches: seen().count() + cast().count() + blended.batches.len(),
            lights: self.globals.light_count(),
            sprites: self.sprites.sorted.len(),
            hud_quads: self.overlay.quads.len(),
            static_cells: self.cells.camera.len(),
            static_cull_reused: self.cells.searched_early,
            recorded_on_workers: self.commands.recorded_on_workers,
            cells_built: self.commands.cells_built,
            cells_reused: self.commands.cells_reused,
            pipelines_missing: self.commands.pipelines_missing,
        }
    }
}

impl std::fmt::Debug for FramePacket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("FramePacket").field(&self.size).field(&self.stats()).finish()
    }
}
