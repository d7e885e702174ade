use std::sync::{Arc, Barrier};

use tactus_frame::*;

use crate::support::*;

type Arrivals = Vec<(u64, &'static str)>;

/// At tick 0, asks for "slow" in two ticks, and "quick" and "quicker" in three. If there is a
/// `gate`, "slow" cannot finish before tick 6.
fn arrivals(frames: &mut Frames, gate: Option<Arc<Barrier>>) -> Arrivals {
    let (mut world, mut schedule) = (world_with(Arrivals::new()), Schedule::default());
    world.insert_requests::<&'static str>();
    schedule.step.add(
        "ask",
        move |mut later: Later<&'static str>, time: Res<Time>, mut seen: ResMut<Arrivals>| {
            seen.extend(later.arrived().map(|name| (time.tick(), name)));
            let theirs = gate.clone();
            match time.tick() {
                0 => {
                    later.request("slow", 2, move || (theirs.map(|gate| gate.wait()), "slow").1);
                    later.request("quick", 3, || "quick");
                    later.request_async("quicker", 3, async { "quicker" });
                }
                6 => _ = theirs.map(|gate| gate.wait()),
                _ => {}
            }
        },
    );
    std::mem::take(frames.play(world, schedule, Playback::default(), 2).get())
}

#[test]
fn a_headless_run_gets_each_result_at_its_due_tick_in_the_order_asked() {
    assert_eq!(arrivals(&mut Frames::new(10), None), [(2, "slow"), (3, "quick"), (3, "quicker")]);
}

#[test]
fn live_play_does_not_wait_and_a_replay_of_its_log_gets_the_same_ticks() {
    let mut live = Frames::new(20);
    // The last step waits, so that the test ends with every result whatever the machine's load.
    let mut steps = 1..;
    live.before_step = Box::new(move |log| log.waits = steps.next() == Some(20));
    let played = arrivals(&mut live, Some(Arc::new(Barrier::new(2))));
    assert!(
        played.len() == 3 && played.iter().any(|&(tick, name)| name == "slow" && tick > 6),
        "{played:?}"
    );

    let (mut replay, mut logs) = (Frames::new(20), live.logs.into_iter());
    replay.before_step = Box::new(move |log| log.slipped = logs.next().unwrap().slipped);
    assert_eq!(arrivals(&mut replay, None), played);
}

#[test]
fn a_request_that_panics_ends_the_run_with_its_name() {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.insert_requests::<()>();
    schedule.step.add("ask", |mut later: Later<()>| {
        later.request("doomed", 1, || std::panic::resume_unwind(Box::new(())))
    });
    assert!(play(world, schedule, 5, 1).result.unwrap_err().to_string().starts_with("`doomed`"));
}
