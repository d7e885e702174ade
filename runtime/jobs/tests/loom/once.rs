//! A `OnceLock` for loom, which orders the making of its value and nothing later.

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::Ordering::{Acquire, Release};

use loom::sync::atomic::AtomicBool;
use loom::thread::{self, ThreadId};

pub struct OnceLock<T> {
    value: OnceCell<T>,
    made: AtomicBool,
    /// Only a thread's first use goes through loom, which keeps the search small.
    users: RefCell<Vec<ThreadId>>,
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self { value: OnceCell::new(), made: AtomicBool::new(false), users: RefCell::default() }
    }
}

impl<T> OnceLock<T> {
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let user = thread::current().id();
        if !self.users.borrow().contains(&user) {
            self.users.borrow_mut().push(user);
            let order = if self.value.get().is_some() { Acquire } else { Release };
            let value = self.value.get_or_init(make);
            self.made.swap(true, order);
            return value;
        }
        self.value.get_or_init(make)
    }
}
