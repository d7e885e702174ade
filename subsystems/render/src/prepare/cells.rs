//! Finds the cells of static proxies that each view sees.
//!
//! A search of all the cells, with widened views, lists candidates. It may run before the frame's
//! camera is known. The frame's own views then choose among the candidates.

use std::sync::Arc;

use glam::Vec3;
use tactus_jobs::join;
use tactus_profiler::zone;

use super::{BakedCell, Views, sortable};
use crate::scene::Baked;
use crate::{Frustum, Instance, Scene};

/// How much wider and higher the views of a search are: about a 5° turn of the usual camera.
const SPREAD: f32 = 1.25;
/// How far a view may move after a search: a frame's travel at 240 units a second.
const MARGIN: f32 = 4.0;

#[derive(Default)]
pub(crate) struct VisibleCells {
    /// From near to far.
    pub(crate) camera: Vec<Arc<BakedCell>>,
    pub(crate) sun: Vec<Arc<BakedCell>>,
    /// The places in `sun` of those that the camera does not see.
    sun_only: Vec<usize>,
    /// The proxies with blended parts, of the cells that either view sees.
    pub(super) blended: Vec<Instance>,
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
    /// The cells that either view sees, once each.
    pub(crate) fn each(&self) -> impl Iterator<Item = &Arc<BakedCell>> {
        self.camera.iter().chain(self.sun_only.iter().map(|&place| &self.sun[place]))
    }

    pub(super) fn clear(&mut self) {
        self.camera.clear();
        self.sun.clear();
        self.sun_only.clear();
    }

    pub(super) fn search(&mut self, scene: &Scene, cells: &Baked, aspect: f32) {
        let widened = Views::widened(scene, aspect, SPREAD, MARGIN);
        let list = |name, candidates: &mut Vec<usize>, view| {
            let _zone = zone(name);
            candidates.clear();
            candidates.reserve(cells.count());
            candidates.extend((0..cells.count()).filter(|&cell| may_see(view, cells.cell(cell))));
        };
        join(
            || list("cull cells for the camera", &mut self.camera_candidates, &widened.camera),
            || list("cull cells for the sun", &mut self.sun_candidates, &widened.sun),
        );
        self.search = Some(Search { widened, static_version: cells.version });
    }

    pub(super) fn fill(&mut self, scene: &Scene, aspect: f32, views: &Views) {
        let cells = scene.proxies.baked();
        self.searched_early = self.search.as_ref().is_some_and(|search| {
            search.static_version == cells.version
                && search.widened.camera.contains(&views.camera)
                && search.widened.sun.contains(&views.sun)
        });
        if !self.searched_early {
            self.search(scene, &cells, aspect);
        }
        self.search = None;

        let eye = scene.camera.eye;
        self.camera_candidates
            .sort_unstable_by_key(|&cell| (distance(eye, cells.cell(cell)), cell));
        let may_cast = |cell: &BakedCell| !(cell.shadow.is_empty() && cell.blended.is_empty());
        self.sun_candidates.retain(|&cell| may_cast(cells.cell(cell)));
        self.clear();
        for (visible, candidates, view) in [
            (&mut self.camera, &self.camera_candidates, &views.camera),
            (&mut self.sun, &self.sun_candidates, &views.sun),
        ] {
            let seen = candidates.iter().map(|&cell| cells.cell(cell)).filter(|c| may_see(view, c));
            visible.reserve(cells.count());
            visible.extend(seen.cloned());
        }
        self.sun_only.reserve(cells.count());
        let unseen = |&place: &usize| !may_see(&views.camera, &self.sun[place]);
        self.sun_only.extend((0..self.sun.len()).filter(unseen));

        let mut blended = std::mem::take(&mut self.blended);
        blended.clear();
        blended.reserve(cells.blended_count);
        self.each().for_each(|cell| blended.extend_from_slice(&cell.blended));
        self.blended = blended;
    }
}

fn may_see(view: &Frustum, cell: &BakedCell) -> bool {
    cell.bounds.is_some_and(|bounds| view.may_see(&bounds))
}

fn distance(eye: Vec3, cell: &BakedCell) -> Option<u32> {
    cell.bounds.map(|bounds| sortable(eye.distance_squared(bounds.center())))
}
