use tactus_frame::*;

use crate::support::*;

#[test]
fn emitted_values_reach_the_next_step_in_one_order_at_any_worker_count() {
    const OBJECTS: u32 = 30_000;
    let shuffles = [(0, None), (1, None), (7, None), (1, Some(3))];
    for (workers, shuffle) in shuffles {
        let (mut world, mut schedule) = (world_with(Vec::<Vec<u32>>::new()), Schedule::default());
        world.insert_store(Store::from_iter(0..OBJECTS));
        world.insert_buffer::<u32>();
        schedule.step.add(
            "loop",
            |mut objects: Write<u32>, mut out: Emit<u32>, time: Res<Time>| {
                if time.tick() == 0 {
                    out.push(0);
                    let shared = out.shared();
                    objects.par_update(|id, &mut n| {
                        [1, 2].into_iter().for_each(|half| shared.push(id, 2 * n + half))
                    });
                    out.push(2 * OBJECTS + 1);
                }
            },
        );
        schedule.step.add("read", |values: Emitted<u32>, mut seen: ResMut<Vec<Vec<u32>>>| {
            seen.push(values.to_vec())
        });
        schedule.step.add("later", |mut out: Emit<u32>, time: Res<Time>| {
            (time.tick() == 0).then(|| out.push(2 * OBJECTS + 2));
        });
        let mut played = Frames::new(3).play(
            world,
            schedule,
            Playback { shuffle, ..Playback::default() },
            workers,
        );
        assert!(
            *played.get::<Vec<Vec<u32>>>() == [vec![], Vec::from_iter(0..=2 * OBJECTS + 2), vec![]]
        );
    }
}

#[test]
fn an_audit_changes_only_the_hash_of_the_system_that_emitted_otherwise() {
    let hashes = |value: u8| {
        let (mut world, mut schedule, mut frames) =
            (World::new(), Schedule::default(), Frames::new(1));
        world.insert_buffer::<u8>();
        schedule.step.add("steady", |mut out: Emit<u8>| out.push(1));
        schedule.step.add("varying", move |mut out: Emit<u8>| out.push(value));
        frames
            .play(world, schedule, Playback { audit: true, ..Playback::default() }, 1)
            .result
            .unwrap();
        frames.logs.remove(0).hashes
    };
    let (one, other) = (hashes(1), hashes(2));
    assert!(one[0] == other[0] && one[1] != other[1]);
}
