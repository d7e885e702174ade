//! Culls the instances that are not static, in one job per view.

use std::ops::Range;

use glam::Vec3;
use tactus_jobs::{for_each, join};
use tactus_profiler::zone;

use super::batch::Kind;
use super::cast::Cast;
use super::list::{DrawList, Sources};
use super::sort::{MOST_LANES, Sighting, lane_length};
use super::{Views, sortable};
use crate::model::Outline;
use crate::{Frustum, Instance, Scene};

/// The draw lists of the three passes that draw models.
#[derive(Default)]
pub(crate) struct InstanceLists {
    /// Everything in view, for its opaque and masked parts: near to far within a batch.
    pub(crate) solid: DrawList,
    /// What is in view and has blended parts: far to near.
    pub(crate) blended: DrawList,
    pub(crate) shadow: DrawList,
    pub(crate) cast: Cast,
    /// For each of the sources' lists, the number of instances in it and in those before it.
    ends: Vec<usize>,
    camera_lanes: Vec<Lane>,
    sun_lanes: Vec<Lane>,
}

/// What one view sees of a share of the instances. Threads fill neighbours, so each has cache
/// lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Lane {
    solid: Vec<Sighting>,
    blended: Vec<Sighting>,
}

impl InstanceLists {
    pub(super) fn fill(&mut self, scene: &Scene, from_cells: &[Instance], views: &Views) {
        let Self { solid, blended, shadow, cast, ends, camera_lanes, sun_lanes } = self;
        cast.clear();
        let cast = &*cast;
        let sources = Sources { scene, from_cells, cast };
        let mut total = 0;
        ends.clear();
        ends.extend((0..sources.list_count()).map(|list| {
            total += sources.list(list).len();
            total
        }));
        let (all, eye) = (AllInstances { sources, ends, total }, scene.camera.eye);

        let for_camera = || {
            let lanes = {
                let _zone = zone("cull for the camera");
                all.cull(camera_lanes, |lane, instance, at| {
                    lane.look_from_camera(instance, cast, at, &views.camera, eye);
                })
            };
            solid.fill(sources, each(lanes, |lane| &lane.solid), total);
            let any_blended = lanes.iter().any(|lane| !lane.blended.is_empty());
            let most_blended = if any_blended { total } else { 0 };
            blended.fill(sources, each(lanes, |lane| &lane.blended), most_blended);
            // Floors and walls are few and lie behind the many things on them. Drawn last, much
            // of them fails the depth test before it is shaded.
            (solid.batches)
                .sort_unstable_by_key(|batch| (!batch.instances.len(), batch.instances.start));
        };
        let for_sun = || {
            let lanes = {
                let _zone = zone("cull for the sun");
                all.cull(sun_lanes, |lane, instance, at| {
                    lane.look_from_sun(instance, cast, at, &views.sun);
                })
            };
            shadow.fill(sources, each(lanes, |lane| &lane.solid), total);
        };
        join(for_camera, for_sun);
    }
}

fn each(lanes: &[Lane], list: impl Fn(&Lane) -> &[Sighting]) -> [&[Sighting]; MOST_LANES] {
    std::array::from_fn(|number| lanes.get(number).map_or(&[][..], &list))
}

/// The sources' lists, end to end.
struct AllInstances<'a> {
    sources: Sources<'a>,
    ends: &'a [usize],
    total: usize,
}

impl AllInstances<'_> {
    /// Shows each instance to the lane whose share it is in, and returns the lanes in use.
    fn cull<'l>(
        &self,
        lanes: &'l mut Vec<Lane>,
        look: impl Fn(&mut Lane, &Instance, Sighting) + Sync,
    ) -> &'l [Lane] {
        let length = lane_length(self.total);
        let count = self.total.div_ceil(length);
        lanes.resize_with(lanes.len().max(count), Lane::default);
        for_each((0..count, &mut lanes[..count]), |(number, lane)| {
            lane.solid.clear();
            lane.solid.reserve(length);
            lane.blended.clear();
            let share = number * length..self.total.min((number + 1) * length);
            self.visit(share, |instance, at| look(lane, instance, at));
        });
        &lanes[..count]
    }

    /// Visits those in `share` that can show, each with a sighting that says where it is.
    #[inline]
    fn visit(&self, mut share: Range<usize>, mut visit: impl FnMut(&Instance, Sighting)) {
        let mut list = self.ends.partition_point(|&end| end <= share.start);
        while !share.is_empty() {
            let (instances, end) = (self.sources.list(list), self.ends[list].min(share.end));
            let start = self.ends[list] - instances.len();
            let within = share.start - start..end - start;
            for (index, instance) in within.clone().zip(&instances[within]) {
                if instance.can_show() {
                    let (list, index) = (list as u32, index as u32);
                    visit(instance, Sighting { key: 0, list, index, piece: 0 });
                }
            }
            (share.start, list) = (end, list + 1);
        }
    }
}

impl Lane {
    #[inline]
    fn look_from_camera(
        &mut self,
        instance: &Instance,
        cast: &Cast,
        at: Sighting,
        view: &Frustum,
        eye: Vec3,
    ) {
        let Some((model, outline)) = if_seen(view, instance, cast) else { return };
        for (number, piece) in (0..).zip(&*outline.pieces) {
            let transform = outline.place(piece, instance);
            let distance = eye.distance_squared(transform.transform_point3(piece.bounds.center()));
            let at = Sighting { piece: number, ..at };
            let key = by_kind(Kind::new(model, number, &transform), distance_band(distance));
            self.solid.push(Sighting { key, ..at });
            if piece.has_blended_parts {
                self.blended.reserve(self.solid.capacity().saturating_sub(self.blended.len()));
                self.blended.push(Sighting { key: !sortable(distance), ..at });
            }
        }
    }

    #[inline]
    fn look_from_sun(&mut self, instance: &Instance, cast: &Cast, at: Sighting, view: &Frustum) {
        if !instance.casts_shadow {
            return;
        }
        let Some((model, outline)) = if_seen(view, instance, cast) else { return };
        for (number, piece) in (0..).zip(&*outline.pieces) {
            let key = by_kind(Kind::new(model, number, &outline.place(piece, instance)), 0);
            self.solid.push(Sighting { key, piece: number, ..at });
        }
    }
}

/// The number and outline of the instance's model, if it has one that `view` may see.
#[inline]
fn if_seen<'a>(view: &Frustum, instance: &Instance, cast: &'a Cast) -> Option<(u32, &'a Outline)> {
    let (model, content) = cast.find(instance.model)?;
    let bounds = content.outline.motion_bounds.transformed(&instance.transform);
    view.may_see(&bounds).then_some((model, &content.outline))
}

/// A sort key that groups by kind, then orders by `within`. The model fills 23 bits from below and
/// the piece from above. Where they meet, kinds share a key: that costs draws, but none is wrong.
#[inline]
fn by_kind(kind: Kind, within: u8) -> u32 {
    let piece = if kind.piece == 0 { 0 } else { kind.piece.reverse_bits() & !0x1ff };
    piece ^ (kind.model << 9 | u32::from(kind.mirrored) << 8 | u32::from(within))
}

/// Numbers the bands, each about 4% deep, from half a unit away. Solid things need no closer
/// order, since it only spares the shading of what is hidden.
#[inline]
fn distance_band(squared: f32) -> u8 {
    (sortable(squared).saturating_sub(sortable(0.25)) >> 20).min(255) as u8
}
