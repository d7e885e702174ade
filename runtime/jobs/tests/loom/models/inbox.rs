//! Every node is taken once, whole, and in its producer's order.

use std::ptr::{self, NonNull};
use std::rc::Rc;

use crate::explore::{Payload, explore, join, join_all, spawn};
use crate::inbox::{Inbox, Linked};

type Letters = Inbox<(usize, Payload)>;

fn post(inbox: &Letters, number: usize) {
    let node = Box::new(Linked { next: ptr::null_mut(), value: (number, Payload::default()) });
    node.value.1.bump();
    // SAFETY: the box is leaked, and `take` reclaims it.
    unsafe { inbox.push(NonNull::from(Box::leak(node))) };
}

fn take(inbox: &Letters) -> Vec<usize> {
    let open = |node: NonNull<Linked<(usize, Payload)>>| {
        // SAFETY: `post` leaked this box, and the inbox hands it out once.
        let (number, contents) = unsafe { Box::from_raw(node.as_ptr()) }.value;
        assert_eq!(contents.get(), 1);
        number
    };
    inbox.take_all().map(open).collect()
}

#[test]
fn two_producers_race_a_consumer() {
    explore(|| {
        let inbox = Rc::default();
        let producers = [0..2, 2..3]
            .map(|numbers| spawn(&inbox, |inbox| numbers.for_each(|number| post(inbox, number))));
        let mut taken = take(&inbox);
        join_all(producers);
        taken.extend(take(&inbox));
        assert!(matches!(taken[..], [0, 1, 2] | [0, 2, 1] | [2, 0, 1]), "{taken:?}");
        assert!(inbox.is_empty());
    });
}

#[test]
fn two_consumers_race_a_producer() {
    explore(|| {
        let inbox = Rc::default();
        let consumers = [(); 2].map(|()| spawn(&inbox, take));
        (0..2).for_each(|number| post(&inbox, number));
        let mut taken = consumers.map(join).concat();
        taken.extend(take(&inbox));
        taken.sort_unstable();
        assert_eq!(taken, [0, 1]);
    });
}
