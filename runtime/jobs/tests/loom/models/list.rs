//! No value is lost, read before it is whole, dropped while it is read, or kept after its removal.

use std::rc::Rc;

use crate::explore::{Payload, explore, join, join_all, spawn};
use crate::list::List;

/// Each copy has its own payload, which is written as it is made and as it is dropped.
struct Value {
    number: usize,
    payload: Rc<Payload>,
    /// Counts the copies that are alive.
    copies: Rc<()>,
}

impl Value {
    fn new(number: usize, copies: &Rc<()>) -> Self {
        let payload = Rc::<Payload>::default();
        payload.bump();
        Self { number, payload, copies: copies.clone() }
    }

    fn read(&self) -> usize {
        assert_eq!(self.payload.get(), 1);
        self.number
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        Self::new(self.read(), &self.copies)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        self.payload.bump();
    }
}

#[derive(Default)]
struct Numbers {
    list: List<Value>,
    copies: Rc<()>,
}

impl Numbers {
    fn of(numbers: &[usize]) -> Rc<Self> {
        let this = Rc::<Self>::default();
        numbers.iter().for_each(|&number| this.push(number));
        this
    }

    fn push(&self, number: usize) {
        self.list.push(Value::new(number, &self.copies));
    }

    fn read(&self) -> Vec<usize> {
        self.list.read(|values| values.map(Value::read).collect())
    }

    fn clear(&self) -> Vec<usize> {
        let mut taken = Vec::new();
        self.list.clear(|value| taken.push(value.read()));
        taken
    }

    fn remove(&self, number: usize) {
        self.list.retain(|value| value.read() != number);
    }

    fn assert_holds_only(&self, numbers: &[usize]) {
        assert_eq!(Rc::strong_count(&self.copies) - 1, numbers.len());
        assert_eq!(self.read(), numbers);
    }
}

#[test]
fn a_value_that_races_a_clearing_is_taken_or_stays() {
    explore(|| {
        let numbers = Numbers::of(&[0]);
        let pusher = spawn(&numbers, |numbers| numbers.push(1));
        let taken = numbers.clear();
        join(pusher);
        assert!(matches!(taken[..], [0] | [1, 0]));
        numbers.assert_holds_only(if taken.len() == 1 { &[1] } else { &[] });
    });
}

#[test]
fn a_reader_outlasts_a_clearing_and_the_last_to_leave_frees_the_chain() {
    explore(|| {
        let numbers = Numbers::of(&[0]);
        let readers = [(); 2].map(|()| spawn(&numbers, Numbers::read));
        assert_eq!(numbers.clear(), [0]);
        join_all(readers);
        numbers.assert_holds_only(&[]);
    });
}

#[test]
fn a_removal_keeps_what_is_pushed_meanwhile_and_readers_see_a_whole_list() {
    explore(|| {
        let numbers = Numbers::of(&[0, 1]);
        let pusher = spawn(&numbers, |numbers| numbers.push(2));
        let reader = spawn(&numbers, Numbers::read);
        numbers.remove(1);
        assert!(matches!(join(reader)[..], [1, 0] | [2, 1, 0] | [0] | [2, 0]));
        join(pusher);
        numbers.assert_holds_only(&[2, 0]);
    });
}

#[test]
fn two_removals_both_take_effect() {
    explore(|| {
        let numbers = Numbers::of(&[0, 1, 2]);
        let other = spawn(&numbers, |numbers| numbers.remove(0));
        numbers.remove(2);
        join(other);
        numbers.assert_holds_only(&[1]);
    });
}

#[test]
fn a_removal_brings_back_nothing_that_was_cleared() {
    explore(|| {
        let numbers = Numbers::of(&[0, 1]);
        let other = spawn(&numbers, |numbers| numbers.remove(0));
        assert!(matches!(numbers.clear()[..], [1, 0] | [1]));
        join(other);
        numbers.assert_holds_only(&[]);
    });
}

#[test]
fn pruning_bounds_a_list_of_dead_values() {
    explore(|| {
        let numbers = Numbers::of(&[]);
        let is_live = |value: &Value| value.number == 0;
        (0..40).for_each(|at| numbers.list.push_pruning(Value::new(at, &numbers.copies), is_live));
        assert!(matches!(&numbers.read()[..], all @ [39, .., 0] if all.len() <= 10));
    });
}
