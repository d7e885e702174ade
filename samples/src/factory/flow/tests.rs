use tactus::glam::{IVec2, ivec2};

use super::super::census::Census;
use super::super::draw::position;
use super::*;
use Good::*;
use Way::*;

struct Rig {
    map: Map,
    tiles: Store<Tile>,
    delivered: Vec<Good>,
}

impl Rig {
    /// A bare plot, and a plant of `units`.
    fn new(units: u32) -> Self {
        let map = Map::new(units, 3);
        Self { tiles: map.tiles(), map, delivered: Vec::new() }
    }

    /// Lays `kinds` in a row. A miner gets `ore` to stand on.
    fn lay(&mut self, start: IVec2, facing: Way, kinds: &[Kind], ore: Option<Good>) {
        for (n, &kind) in (0..).zip(kinds) {
            *self.map.tile_mut(&mut self.tiles, start + facing.step() * n) =
                Tile { kind, facing, ore, ..Tile::default() };
        }
        self.map.connect(&mut self.tiles, self.map.plot());
    }

    fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            let before: Store<Tile> = self.tiles.values().copied().collect();
            let floor = Floor::new(&before, &self.map);
            let updates = self.tiles.iter_mut().filter_map(|(id, it)| floor.update(id.index(), it));
            self.delivered.extend(updates);
        }
    }

    fn goods(&self) -> Vec<Good> {
        self.tiles.values().filter_map(|tile| Some(tile.unit?.good)).collect()
    }

    fn positions(&self) -> Vec<Vec3> {
        let size = self.map.size();
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y)));
        places.zip(self.tiles.values()).filter_map(|(at, tile)| position(at, tile, 1.0)).collect()
    }
}

#[test]
fn a_belt_carries_a_unit_at_an_even_pace_and_holds_it_at_its_end() {
    let mut rig = Rig::new(0);
    rig.lay(ivec2(2, 2), East, &[Kind::Belt; 4], None);
    rig.map.tile_mut(&mut rig.tiles, ivec2(2, 2)).unit = Some(Unit { good: Gear, age: TRAVEL });
    for step in 1..400_u16 {
        rig.run(1);
        let expected = (2.0 + f32::from(step) / f32::from(TRAVEL)).min(5.0);
        let [at] = rig.positions()[..] else { panic!("the unit was lost or doubled") };
        assert!((at.x - expected).abs() < 1e-4 && at.z == 2.0, "{at} at step {step}");
    }
}

#[test]
fn units_queue_before_a_machine_that_does_not_take_them() {
    let mut rig = Rig::new(0);
    let line = [Kind::Miner, Kind::Belt, Kind::Belt, Kind::Press, Kind::Depot];
    rig.lay(ivec2(2, 2), East, &line, Some(IronOre));
    rig.run(600);
    assert_eq!((rig.goods(), rig.delivered), (vec![IronOre; 3], vec![]));
}

#[test]
fn belts_that_merge_take_turns() {
    let mut rig = Rig::new(0);
    rig.lay(ivec2(2, 2), East, &[Kind::Miner, Kind::Belt], Some(IronOre));
    rig.lay(ivec2(6, 2), West, &[Kind::Miner, Kind::Belt], Some(CopperOre));
    rig.lay(ivec2(4, 2), South, &[Kind::Belt, Kind::Smelter, Kind::Depot], None);
    rig.run(600);
    assert!(rig.delivered.len() > 10 && rig.delivered.contains(&Iron));
    assert!(rig.delivered.windows(2).all(|pair| pair[0] != pair[1]), "{:?}", rig.delivered);
}

#[test]
fn belts_that_meet_head_on_pass_nothing() {
    let mut rig = Rig::new(0);
    rig.lay(ivec2(2, 2), East, &[Kind::Miner, Kind::Belt], Some(IronOre));
    rig.lay(ivec2(4, 2), West, &[Kind::Belt], None);
    rig.run(300);
    assert_eq!(rig.goods(), [IronOre; 2]);
}

#[test]
fn an_assembler_makes_motors_only_once_it_gets_both_parts() {
    let mut rig = Rig::new(0);
    let line = [Kind::Miner, Kind::Smelter, Kind::Press];
    rig.lay(ivec2(2, 2), East, &line, Some(IronOre));
    rig.lay(ivec2(5, 2), South, &[Kind::Assembler, Kind::Depot], None);
    rig.run(400);
    assert_eq!((rig.goods(), &rig.delivered), (vec![IronOre, Iron, Gear], &vec![]));
    rig.lay(ivec2(8, 2), West, &line, Some(CopperOre));
    rig.run(400);
    assert!(rig.delivered.len() > 3 && rig.delivered.iter().all(|&good| good == Motor));
}

#[test]
fn the_plant_keeps_its_units_apart_loses_none_and_goes_on_shipping() {
    let (mut rig, mut shipped) = (Rig::new(200), 0);
    for _ in 0..4 {
        for _ in 0..200 {
            rig.run(1);
            let units = rig.positions();
            assert_eq!(units.len(), 200);
            for (n, unit) in units.iter().enumerate() {
                assert!(units[..n].iter().all(|other| other.distance(*unit) > 0.7));
            }
        }
        let census = Census::of(&rig.tiles);
        assert!(census.units == 200 && census.queued > 0 && census.shipped > shipped + 10);
        shipped = census.shipped;
    }
}
