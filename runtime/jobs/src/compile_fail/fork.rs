//! Scopes and joins.

/// A scope's job cannot borrow from the scope's body.
///
/// ```compile_fail,E0373
/// use tactus_jobs::*;
/// scope(|scope| {
///     let local = 1;
///     scope.spawn(|| assert_eq!(local, 1));
/// });
/// ```
/// ```
/// use tactus_jobs::*;
/// scope(|scope| {
///     let local = 1;
///     scope.spawn(move || assert_eq!(local, 1));
/// });
/// ```
struct ScopeBodyLocal;

/// A scope cannot leave its call.
///
/// ```compile_fail,E0521
/// use tactus_jobs::*;
/// let mut kept = None;
/// scope(|scope| kept = Some(scope));
/// ```
/// ```
/// use tactus_jobs::*;
/// let mut kept = None;
/// scope(|scope| kept = Some(1));
/// ```
struct ScopeEscape;

/// Two jobs of a scope cannot change one value.
///
/// ```compile_fail,E0499
/// use tactus_jobs::*;
/// let (mut a, mut b) = (0, 0);
/// scope(|scope| {
///     scope.spawn(|| a += 1);
///     scope.spawn(|| a += 1);
/// });
/// ```
/// ```
/// use tactus_jobs::*;
/// let (mut a, mut b) = (0, 0);
/// scope(|scope| {
///     scope.spawn(|| a += 1);
///     scope.spawn(|| b += 1);
/// });
/// ```
struct ScopeAlias;

/// A scope's job is `Send`.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// let shared = Rc::new(1);
/// scope(|scope| scope.spawn(move || drop(shared)));
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// let shared = Arc::new(1);
/// scope(|scope| scope.spawn(move || drop(shared)));
/// ```
struct ScopeSend;

/// The halves of a join cannot change one value.
///
/// ```compile_fail,E0499
/// use tactus_jobs::*;
/// let (mut a, mut b) = (0, 0);
/// join(|| a += 1, || a += 1);
/// ```
/// ```
/// use tactus_jobs::*;
/// let (mut a, mut b) = (0, 0);
/// join(|| a += 1, || b += 1);
/// ```
struct JoinAlias;

/// A half cannot return a borrow of its own.
///
/// ```compile_fail,E0515
/// use tactus_jobs::*;
/// join(|| (), || {
///     let local = vec![1];
///     &local
/// });
/// ```
/// ```
/// use tactus_jobs::*;
/// join(|| (), || {
///     let local = vec![1];
///     local
/// });
/// ```
struct JoinEscape;

/// The second half is `Send`.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// let shared = Rc::new(1);
/// join(|| (), move || drop(shared));
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// let shared = Arc::new(1);
/// join(|| (), move || drop(shared));
/// ```
struct JoinSend;

/// So is its result.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// join(|| (), || Rc::new(1));
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// join(|| (), || Arc::new(1));
/// ```
struct JoinResultSend;
