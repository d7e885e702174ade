//! No wake-up is lost, and each one carries what was written before it.

use std::rc::Rc;
use std::time::Instant;

use crate::explore::{Payload, Signal, explore, join, join_all, spawn};
use crate::parker::Parker;

fn send((parker, message): &(Parker, Payload)) {
    message.bump();
    parker.unpark();
}

#[test]
fn a_wake_up_arrives_once_with_its_writes() {
    explore(|| {
        let shared = Rc::default();
        let sender = spawn(&shared, send);
        let (parker, message) = &*shared;
        assert!(parker.park(None));
        assert_eq!(message.get(), 1);
        join(sender);
        assert!(!parker.is_unparked());
    });
}

#[test]
fn a_wake_up_that_races_a_deadline_is_reported_or_kept() {
    explore(|| {
        let shared = Rc::default();
        let sender = spawn(&shared, send);
        let (parker, message) = &*shared;
        assert!(parker.park(Some(Instant::now())) || parker.park(None));
        assert_eq!(message.get(), 1);
        join(sender);
        assert!(!parker.is_unparked());
    });
}

#[test]
fn wake_ups_that_merge_lose_no_news() {
    explore(|| {
        let shared = Rc::<(Parker, Signal)>::default();
        let senders = [(); 2].map(|()| {
            spawn(&shared, |(parker, news)| {
                news.bump();
                parker.unpark();
            })
        });
        let (parker, news) = &*shared;
        while news.get() < 2 {
            assert!(parker.park(None));
        }
        join_all(senders);
    });
}
