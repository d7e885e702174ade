//! Keeps static proxies for the floor, belts and buildings of the lots in view.
//!
//! The renderer caches their draw commands, so a frame in which no lot comes into view and the
//! player builds nothing does no work for them.

use tactus::prelude::*;

use super::art::Art;
use super::build::Hand;
use super::camera::View;
use super::map::{Area, LOT, Map};
use super::plot;
use super::tile::{Kind, Tile, Way, ground};

#[derive(Default)]
pub struct Statics {
    lots: Vec<(IVec2, Vec<ProxyId>)>,
    /// How many of the player's edits the plot's proxies show.
    edits: u64,
}

pub fn follow_view(
    mut scene: ResMut<Scene>,
    mut statics: ResMut<Statics>,
    tiles: Read<Tile>,
    hand: Res<Hand>,
    view: Res<View>,
    map: Res<Map>,
    art: Res<Art>,
) {
    let Area { min, max } = view.area(&map);
    let in_view = Area { min: min / LOT, max: max / LOT };
    let is_edited = std::mem::replace(&mut statics.edits, hand.edits) != hand.edits;
    let is_stale = |lot| !in_view.contains(lot) || (is_edited && lot == map.home());
    for (_, proxies) in statics.lots.extract_if(.., |(lot, _)| is_stale(*lot)) {
        proxies.into_iter().for_each(|proxy| _ = scene.remove_proxy(proxy));
    }
    for lot in in_view.places() {
        if statics.lots.iter().all(|shown| shown.0 != lot) {
            statics.lots.push((lot, add_lot(&mut scene, lot, &tiles, &map, &art)));
        }
    }
}

fn add_lot(
    scene: &mut Scene,
    lot: IVec2,
    tiles: &Store<Tile>,
    map: &Map,
    art: &Art,
) -> Vec<ProxyId> {
    let mut proxies = Vec::new();
    let mut add = |model, pose, is_flat: bool| {
        let proxy = scene.add_static(model, pose);
        scene.proxy(proxy).filter(|_| is_flat).map(|it| it.no_shadow());
        proxies.push(proxy);
    };
    let is_home = lot == map.home();
    add(if is_home { art.plot } else { art.lot }, Way::East.pose(ground(lot * LOT)), true);
    if let Some(depot) = art.building(Kind::Depot).filter(|_| is_home) {
        add(depot, Way::East.pose(plot::depot(map)), false);
    }
    for place in Area::lot(lot).places() {
        let tile = map.tile(tiles, place);
        if let Some(ore) = tile.ore {
            let any_way = Way::East.turned((place.x * 7 + place.y * place.y) as usize);
            add(art.deposits[ore as usize], any_way.pose(ground(place)), true);
        }
        let model = match tile.kind {
            Kind::Depot => None,
            Kind::Belt => {
                // A unit from the belt's right travels three right turns from the way it faces.
                let is_open = |side: &usize| tile.inlets & tile.facing.turned(side + 3).bit() != 0;
                Some(art.belts[(0..3).filter(is_open).map(|side| 1 << side).sum::<usize>()])
            }
            kind => art.building(kind),
        };
        if let Some(model) = model {
            add(model, tile.facing.pose(ground(place)), tile.kind == Kind::Belt);
        }
    }
    proxies
}
