//! Turns: their number, their order, and those that cannot wait.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use tactus_frame::Turns;
use tactus_jobs::{Tier, block_on};

#[test]
fn turns_go_in_order_past_those_who_left_and_pressing_ones_at_once() {
    let turns = Turns::new(1);
    let [first, left, second, third, raised, awaited] = [(); 6].map(|()| turns.take());
    drop(left);
    raised.set_tier(Tier::Normal);
    assert!(raised.is_done());
    drop((awaited.wait().unwrap(), first));
    assert!(!second.is_done(), "the raised turn counts while it is out");
    drop(raised);
    assert!(second.is_done() && !third.is_done());
    drop(second);
    assert!(third.is_done());
}

#[test]
fn racing_threads_neither_pass_the_limit_nor_lose_a_turn() {
    let (turns, out) = (Turns::new(2), AtomicUsize::new(0));
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..2000 {
                    drop(turns.take());
                    let _turn = block_on(turns.take()).unwrap();
                    assert!(out.fetch_add(1, SeqCst) < 2);
                    out.fetch_sub(1, SeqCst);
                }
            });
        }
    });
    let last = [(); 3].map(|()| turns.take());
    assert_eq!(last.each_ref().map(|turn| turn.is_done()), [true, true, false]);
}
