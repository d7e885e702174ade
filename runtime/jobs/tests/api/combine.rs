use std::cell::Cell;

use tactus_jobs::{Handle, Tier, all, any, block_on};

use crate::support::*;

#[test]
fn then_runs_with_the_value_and_is_skipped_by_an_error() {
    let jobs = pool(1, 1);
    let [(kept, good), (dropped, bad)] = ["good", "bad"].map(number);
    let [good, bad] = [good, bad].map(|first| first.then(&jobs, Tier::Normal, "add", |n| n + 1));
    kept.fulfil(Ok(1));
    drop(dropped);
    assert_eq!(good.wait().unwrap(), 2);
    assert_eq!(failure(bad.wait()), ("abandoned", "bad"));
}

#[test]
fn all_keeps_its_order_whichever_part_is_done_first() {
    let (promises, handles): (Vec<_>, Vec<_>) = (0..10_000).map(|_| number("part")).unzip();
    let combined = all(handles);
    for (value, promise) in (0..10_000).zip(promises).rev() {
        assert!(!combined.is_done());
        promise.fulfil(Ok(value));
    }
    assert!(combined.wait().unwrap().into_iter().eq(0..10_000));
}

#[test]
fn all_fails_with_its_first_error_and_cancels_the_rest() {
    let [(first, a), (second, b), (third, c)] = ["first", "second", "third"].map(number);
    let combined = all([a, b, c]);
    drop(second);
    drop(first);
    assert_eq!(failure(combined.wait()), ("abandoned", "first"));
    assert!(third.is_cancelled());
}

#[test]
fn any_gives_the_first_to_finish_and_drops_the_others() {
    let [(plain, a), (winner, b), (eager, c)] = ["plain", "winner", "eager"].map(number);
    let first = any([a, b, c.cancel_on_drop()]);
    assert!(!first.is_done());
    winner.fulfil(Ok(7));
    assert_eq!(first.wait().unwrap(), (1, 7));
    assert_eq!((plain.is_cancelled(), eager.is_cancelled()), (false, true));
}

#[test]
fn combinations_of_nothing_are_done_at_once() {
    let nothing = Vec::<Handle<u32>>::new;
    assert_eq!(all(nothing()).wait().unwrap(), []);
    assert_eq!(failure(any(nothing()).wait()), ("abandoned", "any"));
}

#[test]
fn a_long_chain_finishes_and_is_cancelled_without_recursion() {
    let jobs = pool(1, 1);
    let chain = |first: Handle<u32>| {
        (0..50_000)
            .fold(first, |before, _| all([before]).then(&jobs, Tier::Normal, "link", |n| n[0] + 1))
    };
    let [(kept, finished), (unwanted, cancelled)] = ["kept", "unwanted"].map(number);
    let [finished, cancelled] = [finished, cancelled].map(chain);
    kept.fulfil(Ok(0));
    assert_eq!(finished.wait().unwrap(), 50_000);
    settle(&jobs, Tier::Normal);
    cancelled.cancel();
    assert!(unwanted.is_cancelled());
}

#[test]
fn a_long_chain_is_cancelled_by_a_thread_that_is_ending() {
    thread_local!(static LAST: Cell<Option<Handle<u32>>> = const { Cell::new(None) });
    let (jobs, (promise, first)) = (pool(1, 1), number("first"));
    let _busy = occupy(&jobs, Tier::Normal);
    let last =
        (0..100_000).fold(first, |before, _| before.then(&jobs, Tier::Normal, "link", |n| n));
    let ending = std::thread::spawn(|| {
        LAST.set(Some(last.cancel_on_drop()));
        // Whatever this sets up in the thread is torn down before `LAST` is.
        drop(number("other").1.cancel_on_drop());
        all(Vec::<Handle<()>>::new()).wait().unwrap();
    });
    ending.join().unwrap();
    assert!(promise.is_cancelled());
}

#[test]
fn the_destructor_of_cancelled_work_can_block_on_a_combination() {
    let (jobs, log) = (pool(1, 1), Log::new());
    let _busy = occupy(&jobs, Tier::Normal);
    let theirs = log.clone();
    let guard = OnDrop(move || theirs.push(block_on(all(Vec::<Handle<()>>::new())).is_ok()));
    drop(jobs.run(Tier::Normal, "cancelled", || drop(guard)).cancel_on_drop());
    assert_eq!(log.events(), [true]);
}
