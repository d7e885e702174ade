//! Loops.

/// A loop's item cannot outlive its slice.
///
/// ```compile_fail,E0505
/// use tactus_jobs::*;
/// let items = vec![1];
/// let kept = map(&items, |item| item);
/// drop(items);
/// assert_eq!(kept.len(), 1);
/// ```
/// ```
/// use tactus_jobs::*;
/// let items = vec![1];
/// let kept = map(&items, |item| *item);
/// drop(items);
/// assert_eq!(kept.len(), 1);
/// ```
struct LoopEscape;

/// A loop cannot have one slice mutably twice.
///
/// ```compile_fail,E0499
/// use tactus_jobs::*;
/// let (mut a, mut b) = ([0], [0]);
/// for_each((&mut a, &mut a), |(x, y)| *x = *y);
/// ```
/// ```
/// use tactus_jobs::*;
/// let (mut a, mut b) = ([0], [0]);
/// for_each((&mut a, &mut b), |(x, y)| *x = *y);
/// ```
struct LoopAlias;

/// A loop's body is `Sync`.
///
/// ```compile_fail,E0277
/// use {std::cell::Cell, tactus_jobs::*};
/// let shared = Cell::new(1_u8);
/// for_each(0..2, |_| println!("{shared:?}"));
/// ```
/// ```
/// use {std::sync::atomic::AtomicU8, tactus_jobs::*};
/// let shared = AtomicU8::new(1_u8);
/// for_each(0..2, |_| println!("{shared:?}"));
/// ```
struct LoopSync;

/// Its mutable items are `Send`.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// for_each(&mut [Rc::new(1)], |_| ());
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// for_each(&mut [Arc::new(1)], |_| ());
/// ```
struct LoopItemSend;
