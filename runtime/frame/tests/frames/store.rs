use std::collections::BTreeMap;
use std::sync::Barrier;

use tactus_frame::*;

use crate::support::*;

fn world_of(objects: u64) -> World {
    let mut world = World::new();
    world.insert_store(Store::from_iter(0..objects));
    world
}

#[test]
fn a_stale_id_gives_none_even_when_its_slot_is_reused() {
    let mut store = Store::default();
    let old = store.insert("old");
    assert_eq!(store.remove(old), Some("old"));
    let new = store.insert("new");
    assert_eq!(new.index(), old.index());
    assert_eq!((store.remove(old), store.get_mut(old).is_none()), (None, true));
    assert_eq!((store.get(old), store.get(new), store.len()), (None, Some(&"new"), 1));
    assert_eq!(Id::from_bits(new.to_bits()), Some(new));
}

#[test]
fn prev_reads_the_last_commit_while_a_writer_is_at_work_and_read_sees_the_write() {
    let (mut world, mut schedule) = (world_of(1), Schedule::default());
    world.insert(Barrier::new(2));
    let first = |objects: &Objects<u64>| *objects.values().next().unwrap();
    schedule.step.add("write", |mut objects: Write<u64>, both: Res<Barrier>| {
        objects.par_for_each(|object| *object += 1);
        both.wait();
    });
    schedule.step.add("prev", move |before: Prev<u64>, both: Res<Barrier>, time: Res<Time>| {
        assert_eq!((both.wait(), first(&before)).1, time.tick());
    });
    schedule.step.add("read", move |now: Read<u64>, time: Res<Time>| {
        assert_eq!(first(&now), time.tick() + 1)
    });
    schedule.draw.add("blend", move |before: Prev<u64>, now: Read<u64>| {
        assert_eq!(first(&before) + 1, first(&now))
    });
    assert_eq!(first(play(world, schedule, 1, 1).get::<Store<u64>>()), 1);
}

#[test]
fn random_edits_match_a_map_and_never_reach_an_earlier_snapshot() {
    type Model = BTreeMap<Id<u64>, u64>;
    fn contents(objects: &Objects<u64>) -> Model {
        assert_eq!(objects.iter().count(), objects.len());
        objects.iter().map(|(id, &value)| (id, value)).collect()
    }
    for (seed, size) in [(0, 0), (1, 700), (2, 20_000)] {
        let (mut world, mut schedule) = (world_of(size), Schedule::default());
        let mut model = contents(world.get_mut::<Store<u64>>().unwrap());
        let (mut dice, mut kept) = (fastrand::Rng::with_seed(seed), Vec::new());
        schedule.step.add("edit", move |mut store: Write<u64>, before: Prev<u64>| {
            let committed = model.clone();
            kept.extend(dice.bool().then(|| (before.snapshot(), model.clone())));
            for _ in 0..dice.usize(..5) {
                let target = store.at(dice.usize(..=store.len())).map(|(id, _)| id);
                match (dice.u8(..13), target) {
                    (0..4, Some(id)) => assert_eq!(store.remove(id), model.remove(&id)),
                    (4..7, Some(id)) => {
                        _ = model.insert(id, *store.get_mut(id).map(|it| (*it ^= 1, it).1).unwrap())
                    }
                    (7, _) => {
                        store.par_update(|id, value| *value += id.index() as u64);
                        model.iter_mut().for_each(|(id, value)| *value += id.index() as u64);
                    }
                    (8, _) => {
                        store.retain(|_, value| value % 9 != 0);
                        model.retain(|_, value| *value % 9 != 0);
                    }
                    (9, _) if dice.u8(..5) == 0 => {
                        *store = Store::from_iter(0..size / 2);
                        model = contents(&store);
                    }
                    _ => (0..dice.u64(..600))
                        .for_each(|value| _ = model.insert(store.insert(value), value)),
                }
            }
            assert!(contents(&store) == model && contents(&before) == committed);
            if kept.len() > 3 {
                let (snapshot, then) = kept.remove(0);
                assert!(contents(&snapshot) == then);
            }
        });
        play(world, schedule, 40, 2).result.unwrap();
    }
}

#[test]
fn a_write_copies_only_its_own_page() {
    let (mut world, mut schedule) = (world_of(100_000), Schedule::default());
    world.insert(Vec::<(usize, usize)>::new());
    schedule.step.add(
        "poke",
        |mut store: Write<u64>, before: Prev<u64>, mut seen: ResMut<Vec<(usize, usize)>>| {
            let (id, _) = store.at(50_000).unwrap();
            *store.get_mut(id).unwrap() += 1;
            let address = |page: &Page<u64>| std::ptr::from_ref(page.iter().next().unwrap().1);
            let copied = store
                .pages()
                .iter()
                .zip(before.pages())
                .filter(|(now, then)| address(now) != address(then));
            seen.push((store.written().len(), copied.count()));
        },
    );
    assert_eq!(*play(world, schedule, 3, 0).get::<Vec<(usize, usize)>>(), [(1, 1); 3]);
}

#[test]
fn a_parallel_visit_meets_each_object_once() {
    for size in [5, 100_000] {
        let (store, sum) = (Store::from_iter(0..size), std::sync::Mutex::new(0));
        let visit = |id: Id<usize>, &value: &usize| *sum.lock().unwrap() += value + id.index();
        tactus_jobs::Jobs::with_workers(2).unwrap().enter(|| store.par_visit(visit));
        assert_eq!(sum.into_inner().unwrap(), size * (size - 1));
    }
}

#[test]
fn zipped_stores_pair_by_index_across_gaps_and_unequal_lengths() {
    for size in [600, 40_000] {
        let (mut own, mut others) = (Store::from_iter(0..size), Store::from_iter(0..size - 300));
        own.retain(|_, &n| n > 500 || n % 3 != 0);
        others.retain(|_, &n| n > 280 || n % 5 != 0);
        let is_paired = |n: &usize| own.at(*n).is_some() && others.at(*n).is_some();
        let paired: Vec<_> = (0..size).filter(is_paired).collect();
        assert!(own.zip(&others).map(|(&a, &b)| (a, b)).eq(paired.iter().map(|&n| (n, n))));
        own.par_zip(&others, |own, other| *own += other + size);
        assert!(
            own.values().filter(|&&n| n >= size).copied().eq(paired.iter().map(|n| 2 * n + size))
        );
    }
}

#[test]
fn the_hash_follows_every_kind_of_write_though_pages_remember_theirs() {
    let edits: [fn(&mut Store<u64>); 5] = [
        |store| *store.at_mut(700).unwrap() += 1,
        |store| store.par_for_each(|value| *value += 1),
        |store| store.iter_mut().take(1).for_each(|(_, value)| *value += 1),
        |store| store.retain(|_, &value| value != 300),
        |store| _ = store.insert(5),
    ];
    let mut world = world_of(1000);
    for done in 1..=edits.len() {
        let before = world.state_hash().unwrap();
        edits[done - 1](world.get_mut().unwrap());
        let mut fresh = world_of(1000);
        edits[..done].iter().for_each(|edit| edit(fresh.get_mut().unwrap()));
        assert_ne!(world.state_hash().unwrap(), before);
        assert_eq!(world.state_hash().unwrap(), fresh.state_hash().unwrap());
    }
}
