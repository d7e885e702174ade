//! Graphs.

/// A graph cannot outlive what its nodes borrow.
///
/// ```compile_fail,E0505
/// use tactus_jobs::*;
/// let (name, mut builder) = (String::new(), GraphBuilder::<()>::new());
/// let borrowed = name.as_str();
/// builder.node("read", move |()| assert!(borrowed.is_empty()));
/// drop(name);
/// builder.build().unwrap().run(&()).unwrap();
/// ```
/// ```
/// use tactus_jobs::*;
/// let (name, mut builder) = (String::new(), GraphBuilder::<()>::new());
/// let borrowed = name.clone();
/// builder.node("read", move |()| assert!(borrowed.is_empty()));
/// drop(name);
/// builder.build().unwrap().run(&()).unwrap();
/// ```
struct GraphEscape;

/// A node cannot keep its context.
///
/// ```compile_fail,E0521
/// use tactus_jobs::*;
/// let mut kept = Vec::new();
/// GraphBuilder::<u8>::new().node("keep", move |context| kept.push(context));
/// ```
/// ```
/// use tactus_jobs::*;
/// let mut kept = Vec::new();
/// GraphBuilder::<u8>::new().node("keep", move |context| kept.push(*context));
/// ```
struct GraphContextEscape;

/// A node is `Send`.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// let shared = Rc::new(1);
/// GraphBuilder::<()>::new().node("read", move |()| assert_eq!(*shared, 1));
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// let shared = Arc::new(1);
/// GraphBuilder::<()>::new().node("read", move |()| assert_eq!(*shared, 1));
/// ```
struct GraphSend;

/// A graph's context is `Sync`.
///
/// ```compile_fail,E0599
/// use {std::cell::Cell, tactus_jobs::*};
/// GraphBuilder::<Cell<u8>>::new().build().unwrap().run(&Default::default()).unwrap();
/// ```
/// ```
/// use {std::sync::atomic::AtomicU8, tactus_jobs::*};
/// GraphBuilder::<AtomicU8>::new().build().unwrap().run(&Default::default()).unwrap();
/// ```
struct GraphContextSync;
