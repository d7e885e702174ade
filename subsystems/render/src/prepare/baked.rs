//! The draw lists of one cell of static proxies.

use std::sync::atomic::{AtomicU64, Ordering};

use tactus_profiler::zone;

use super::batch::{Batch, InstanceData, Kind};
use crate::{Aabb, Instance};

/// A cell as it was at one time. It never changes, so the scene and any packets share it.
#[derive(Debug)]
pub(crate) struct BakedCell {
    /// Names it in the GPU thread's cache.
    pub(crate) serial: u64,
    /// `None` if nothing in it shows.
    pub(crate) bounds: Option<Aabb>,
    pub(crate) instances: Vec<InstanceData>,
    pub(crate) solid: Vec<Batch>,
    /// Those of each solid batch that cast shadows.
    pub(crate) shadow: Vec<Batch>,
}

impl BakedCell {
    pub(crate) fn new(proxies: &[Instance]) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

        let _zone = zone("bake static cell");
        let mut pieces = Vec::with_capacity(proxies.len());
        let mut bounds = None;
        for proxy in proxies.iter().filter(|proxy| proxy.can_show()) {
            for (number, piece) in proxy.model.outline().pieces.iter().enumerate() {
                let transform = proxy.piece_transform(number);
                let placed = piece.bounds.transformed(&transform);
                // One box that overflows would hide its whole cell.
                if placed.size().is_finite() {
                    bounds = Some(placed.union(bounds.unwrap_or(placed)));
                    let data = InstanceData::new(proxy, &transform);
                    pieces.push((Kind::new(piece, &transform), proxy.casts_shadow, data));
                }
            }
        }
        pieces.sort_by_key(|&(kind, casts_shadow, _)| (kind, casts_shadow));

        let (mut solid, mut shadow) = (Vec::new(), Vec::new());
        for (place, &(kind, casts_shadow, _)) in pieces.iter().enumerate() {
            Batch::of_one(kind, place).append_to(&mut solid);
            if casts_shadow {
                Batch::of_one(kind, place).append_to(&mut shadow);
            }
        }
        Self {
            // Only uniqueness matters, which the addition gives under any ordering.
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            bounds,
            instances: pieces.into_iter().map(|(.., data)| data).collect(),
            solid,
            shadow,
        }
    }
}
