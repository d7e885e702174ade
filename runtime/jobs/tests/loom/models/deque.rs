//! Each entry leaves once and whole, with what it stands for, through growth and reuse of slots.

use std::rc::Rc;

use crate::deque::{Deque, Entry, Mark};
use crate::explore::{Payload, explore, join, spawn};

const MOST_JOBS: usize = 3;

struct Queue {
    deque: Deque,
    floor: Mark,
    /// 1 once the job is written, and 2 once it has run.
    jobs: [Payload; MOST_JOBS],
    /// What the entry's second word points to: written once, and read with no claim.
    records: [Payload; MOST_JOBS],
    /// How often a thief has read the job's slot.
    looks: [Payload; MOST_JOBS],
}

impl Queue {
    fn new() -> Rc<Self> {
        let (deque, jobs, records, looks): (Deque, _, _, _) = Default::default();
        Rc::new(Self { floor: deque.mark(), deque, jobs, records, looks })
    }

    fn push(&self, job: usize) {
        self.jobs[job].bump();
        self.records[job].bump();
        self.deque.push([job, !job]);
    }

    fn run(&self, [job, check]: Entry) -> usize {
        assert_eq!(check, !job, "the entry is torn or unwritten");
        assert_eq!(self.jobs[job].get(), 1);
        self.jobs[job].bump();
        job
    }

    fn pop(&self) -> Option<usize> {
        self.deque.pop_above(self.floor).map(|entry| self.run(entry))
    }

    fn steal(&self) -> Option<usize> {
        self.deque.steal_if(|_| true).map(|entry| self.run(entry))
    }

    /// Runs what is left, once the thieves have gone.
    fn assert_each_runs_once(&self, jobs: usize) {
        while self.pop().is_some() {}
        assert!(self.jobs[..jobs].iter().all(|job| job.get() == 2));
        assert!(!self.deque.offers(|_| true));
    }
}

#[test]
fn the_owner_and_a_thief_race_for_the_last_entries() {
    explore(|| {
        let queue = Queue::new();
        (0..2).for_each(|job| queue.push(job));
        let thief = spawn(&queue, |queue| [queue.steal(), queue.steal()]);
        let popped = queue.pop();
        assert_eq!(join(thief), [Some(0), popped.xor(Some(1))]);
        queue.assert_each_runs_once(2);
    });
}

#[test]
fn two_thieves_race_for_one_entry() {
    explore(|| {
        let queue = Queue::new();
        queue.push(0);
        let thieves = [(); 2].map(|()| spawn(&queue, Queue::steal));
        assert_eq!(thieves.map(join).iter().flatten().count(), 1);
        queue.assert_each_runs_once(1);
    });
}

#[test]
fn a_thief_races_growth() {
    explore(|| {
        let queue = Queue::new();
        let thief = spawn(&queue, Queue::steal);
        (0..3).for_each(|job| queue.push(job));
        assert!(matches!(join(thief), None | Some(0)));
        queue.assert_each_runs_once(3);
    });
}

/// The thief may have seen only the first job's push, and read `bottom` from the last pop.
#[test]
fn a_thief_that_lags_behind_pops_and_pushes_sees_its_entry() {
    explore(|| {
        let queue = Queue::new();
        queue.push(0);
        let thief = spawn(&queue, Queue::steal);
        queue.pop();
        (1..3).for_each(|job| queue.push(job));
        assert_eq!(queue.pop(), Some(2));
        join(thief);
        queue.assert_each_runs_once(3);
    });
}

#[test]
fn a_pop_stops_at_its_mark() {
    explore(|| {
        let queue = Queue::new();
        queue.push(0);
        let (mark, thief) = (queue.deque.mark(), spawn(&queue, Queue::steal));
        queue.push(1);
        assert_eq!(queue.deque.pop_above(mark).map(|entry| queue.run(entry)), Some(1));
        assert_eq!(queue.deque.pop_above(mark), None);
        assert_eq!(join(thief), Some(0));
    });
}

/// Loom never lets a load see a later store, so `looks` stands in for the thief's read of a slot.
#[test]
fn a_slot_is_reused_only_after_its_thief_has_read_it() {
    explore(|| {
        let queue = Queue::new();
        (0..2).for_each(|job| queue.push(job));
        assert_eq!(queue.steal(), Some(0));
        let thief = spawn(&queue, |queue| {
            queue.deque.steal_if(|[job, _]| {
                queue.looks[job].bump();
                true
            })
        });
        if queue.deque.taken() == 2 {
            queue.push(2);
            assert_eq!(queue.looks[1].get(), 1);
        }
        assert_eq!(join(thief), Some([1, !1]));
    });
}

/// The ring wraps while the thief stalls, so it is shown a newer entry than `bottom` told it of.
#[test]
fn a_thief_can_follow_the_second_word_of_any_entry_that_it_is_shown() {
    explore(|| {
        let queue = Queue::new();
        queue.push(0);
        let thief = spawn(&queue, |queue| {
            queue.deque.offers(|[_, check]| {
                assert!(check == 0 || queue.records[!check].get() == 1);
                false
            })
        });
        for job in 1..3 {
            assert_eq!(queue.pop(), Some(job - 1));
            queue.push(job);
        }
        join(thief);
    });
}
