//! Finds the cells of static proxies that each view sees.
//!
//! A search of all the cells, with widened views, lists candidates. It may run before the frame's
//! camera is known. The frame's own views then choose among the candidates.

use std::sync::Arc;

use glam::Vec3;
use tactus_jobs::{for_each, join};
use tactus_profiler::zone;

use super::{BakedCell, Views, sortable};
use crate::scene::Cell;
use crate::{Frustum, Scene};

/// How much wider and higher the views of a search are: about a 5° turn of the usual camera.
const SPREAD: f32 = 1.25;
/// How far a view may move after a search: a frame's travel at 240 units a second.
const MARGIN: f32 = 4.0;

#[derive(Default)]
pub(crate) struct VisibleCells {
    /// From near to far.
    pub(crate) camera: Vec<Arc<BakedCell>>,
    pub(crate) sun: Vec<Arc<BakedCell>>,
    /// Whether the last `fill` could use a search that was made before it.
    pub(super) searched_early: bool,
    search: Option<Search>,
    camera_candidates: Vec<usize>,
    sun_candidates: Vec<usize>,
}

/// What the candidates are valid for.
struct Search {
    widened: Views,
    static_version: u64,
}

impl VisibleCells {
    pub(super) fn search(&mut self, scene: &Scene, aspect: f32) {
        let cells = &scene.proxies.cells;
        for_each(cells, |cell| _ = cell.baked());
        let widened = Views::widened(scene, aspect, SPREAD, MARGIN);
        let list = |name, candidates: &mut Vec<usize>, view| {
            let _zone = zone(name);
            candidates.clear();
            candidates.reserve(cells.len());
            candidates.extend((0..cells.len()).filter(|&cell| may_see(view, &cells[cell])));
        };
        join(
            || list("cull cells for the camera", &mut self.camera_candidates, &widened.camera),
            || list("cull cells for the sun", &mut self.sun_candidates, &widened.sun),
        );
        self.search = Some(Search { widened, static_version: scene.proxies.static_version });
    }

    pub(super) fn fill(&mut self, scene: &Scene, aspect: f32, views: &Views) {
        self.searched_early = self.search.as_ref().is_some_and(|search| {
            search.static_version == scene.proxies.static_version
                && search.widened.camera.contains(&views.camera)
                && search.widened.sun.contains(&views.sun)
        });
        if !self.searched_early {
            self.search(scene, aspect);
        }
        self.search = None;

        let (cells, eye) = (&scene.proxies.cells, scene.camera.eye);
        self.camera_candidates.sort_unstable_by_key(|&cell| (distance(eye, &cells[cell]), cell));
        self.sun_candidates.retain(|&cell| !cells[cell].baked().shadow.is_empty());
        for (visible, candidates, view) in [
            (&mut self.camera, &self.camera_candidates, &views.camera),
            (&mut self.sun, &self.sun_candidates, &views.sun),
        ] {
            let seen = candidates.iter().map(|&cell| &cells[cell]).filter(|c| may_see(view, c));
            visible.clear();
            visible.reserve(cells.len());
            visible.extend(seen.map(|cell| Arc::clone(cell.baked())));
        }
    }
}

fn may_see(view: &Frustum, cell: &Cell) -> bool {
    cell.baked().bounds.is_some_and(|bounds| view.may_see(&bounds))
}

fn distance(eye: Vec3, cell: &Cell) -> Option<u32> {
    cell.baked().bounds.map(|bounds| sortable(eye.distance_squared(bounds.center())))
}
