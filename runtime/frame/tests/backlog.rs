//! The order in which a device serves its calls.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_frame::Backlog;
use tactus_jobs::{Handle, Promise, Tier, outside_promise};

type Calls = Backlog<(usize, Promise<()>)>;

fn backlog_of(count: usize) -> (Calls, Vec<Handle<()>>, Arc<AtomicUsize>) {
    let rings = Arc::new(AtomicUsize::new(0));
    let counted = rings.clone();
    let mut backlog = Backlog::new(move || _ = counted.fetch_add(1, Relaxed));
    let call = |number| {
        let (promise, handle) = outside_promise("call");
        backlog.push(promise.demand(), (number, promise));
        handle
    };
    let handles = (0..count).map(call).collect();
    (backlog, handles, rings)
}

fn drain(backlog: &mut Calls) -> Vec<usize> {
    std::iter::from_fn(|| backlog.pop()).map(|waiting| waiting.work.0).collect()
}

#[test]
fn calls_go_by_tier_and_then_by_age_as_their_handles_change() {
    let (mut backlog, handles, rings) = backlog_of(6);
    handles[4].set_tier(Tier::Normal);
    handles[3].set_tier(Tier::Normal);
    handles[5].set_tier(Tier::Critical);
    handles[2].set_tier(Tier::Critical);
    handles[2].set_tier(Tier::Background);
    handles[1].cancel();
    assert_eq!(rings.load(Relaxed), 6);
    assert_eq!(drain(&mut backlog), [5, 3, 4, 0, 2]);
}

#[test]
fn work_that_is_put_back_keeps_its_place_and_follows_changes_made_meanwhile() {
    let (mut backlog, handles, _) = backlog_of(4);
    handles[3].set_tier(Tier::Normal);
    let taken = [(); 3].map(|()| backlog.pop_oldest().unwrap());
    handles[0].cancel();
    handles[2].set_tier(Tier::Critical);
    assert_eq!(backlog.most_urgent(), Some(Tier::Normal));
    taken.into_iter().rev().for_each(|waiting| backlog.put_back(waiting));
    assert_eq!(drain(&mut backlog), [2, 3, 1]);
}
