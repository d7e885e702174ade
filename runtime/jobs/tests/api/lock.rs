use tactus_jobs::lock::{Mutex, RwLock};
use tactus_jobs::{for_each, join};

use crate::support::*;

#[test]
fn writers_exclude_everyone() {
    at_every_width(|| {
        let (count, pair) = (Mutex::new("count", 0), RwLock::new("pair", (0, 0)));
        for_each(0..3000, |n| {
            *count.lock() += 1;
            if n % 3 == 0 {
                let mut pair = pair.write();
                pair.0 += 1;
                busy(100);
                pair.1 += 1;
            }
            let (first, second) = *pair.read();
            assert_eq!(first, second);
        });
        assert_eq!((count.into_inner(), pair.into_inner()), (3000, (1000, 1000)));
    });
}

#[test]
fn readers_share_the_lock_and_an_attempt_never_waits() {
    let (mutex, shared) = (Mutex::new("mutex", ()), RwLock::new("shared", ()));
    let held = (mutex.lock(), shared.read());
    assert!(mutex.try_lock().is_none() && shared.try_write().is_none());
    assert!(shared.try_read().is_some());
    drop(held);
    let _held = shared.try_write().unwrap();
    assert!(mutex.try_lock().is_some() && shared.try_read().is_none());
    assert_eq!((mutex.contended(), shared.contended()), (0, 0));
}

#[test]
fn a_wait_is_counted_and_ends_when_the_holder_lets_go() {
    let lock = Mutex::new("contended", 0);
    let mut held = lock.lock();
    let hold = || {
        while lock.contended() == 0 {
            std::hint::spin_loop();
        }
        // Long enough for the waiter to park.
        busy(2_000_000);
        *held = 7;
        drop(held);
    };
    assert_eq!(pool(1, 1).enter(|| join(hold, || *lock.lock())).1, 7);
    assert_eq!(lock.contended(), 1);
}

#[test]
fn a_panic_releases_the_lock_without_poisoning_it() {
    let (mut mutex, mut shared) = (Mutex::new("mutex", 1), RwLock::new("shared", 2));
    let message = panic_message(|| {
        let _held = (mutex.lock(), shared.write());
        fail("holder");
    });
    assert_eq!((message, *mutex.lock(), *shared.read()), ("holder", 1, 2));
    assert_eq!((*mutex.get_mut(), *shared.get_mut()), (1, 2));
}
