//! Loom's primitives in place of `protocol/sync.rs`, with orderings that the sweep can weaken.
#![allow(dead_code, reason = "every width of atomic has every method")]

use std::sync::atomic::Ordering::{self, Relaxed};

use loom::sync::atomic as model;

pub use crate::once::OnceLock;
pub use crate::parker::Parker;
use crate::weakening::at_caller;

/// So small that the third push needs room.
pub const FIRST_CAPACITY: usize = 2;

#[track_caller]
pub fn fence(order: Ordering) {
    match at_caller(order) {
        Relaxed => {}
        order => model::fence(order),
    }
}

macro_rules! atomic {
    ($name:ident $(<$pointee:ident>)?, $value:ty) => {
        #[derive(Debug)]
        pub struct $name$(<$pointee>)? {
            value: model::$name$(<$pointee>)?,
            /// Loom remembers only an atomic's last access, so a thread that loads and then writes
            /// hides another's earlier load, and the two are never tried in the other order.
            /// Counting loads makes them conflict, and orders nothing.
            loads: model::AtomicUsize,
        }

        impl$(<$pointee>)? Default for $name$(<$pointee>)? {
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$pointee>)? $name$(<$pointee>)? {
            pub fn new(value: $value) -> Self {
                Self { value: model::$name::new(value), loads: model::AtomicUsize::new(0) }
            }

            #[track_caller]
            pub fn load(&self, order: Ordering) -> $value {
                self.loads.fetch_add(1, Relaxed);
                self.value.load(at_caller(order))
            }

            #[track_caller]
            pub fn store(&self, value: $value, order: Ordering) {
                self.value.store(value, at_caller(order));
            }

            #[track_caller]
            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                self.value.swap(value, at_caller(order))
            }

            #[track_caller]
            pub fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                self.value.compare_exchange(old, new, at_caller(success), at_caller(failure))
            }

            #[track_caller]
            pub fn compare_exchange_weak(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                self.compare_exchange(old, new, success, failure)
            }

            #[track_caller]
            pub fn fetch_update(
                &self,
                success: Ordering,
                failure: Ordering,
                mut update: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut seen = self.load(failure);
                loop {
                    match self.compare_exchange(seen, update(seen).ok_or(seen)?, success, failure) {
                        Ok(before) => return Ok(before),
                        Err(now) => seen = now,
                    }
                }
            }
        }
    };
}

macro_rules! integer {
    ($name:ident, $value:ty) => {
        atomic!($name, $value);
        integer!($name, $value, fetch_add fetch_sub fetch_and fetch_or);
    };
    ($name:ident, $value:ty, $($method:ident)+) => {
        impl $name {
            $(
                #[track_caller]
                pub fn $method(&self, operand: $value, order: Ordering) -> $value {
                    self.value.$method(operand, at_caller(order))
                }
            )+
        }
    };
}

atomic!(AtomicPtr<T>, *mut T);
integer!(AtomicU16, u16);
integer!(AtomicU32, u32);
integer!(AtomicU64, u64);
integer!(AtomicUsize, usize);
