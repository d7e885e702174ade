//! Keeps the calls on each path in order.
//!
//! A call follows every earlier write to its paths, and a write also follows every earlier read.
//! Any call can advance those that it follows, so none waits for a lower tier to get its turn.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tactus_jobs::Demand;

use crate::read::Reading;
use crate::steps::Steps;
use crate::{IoError, Lease};

/// How many calls came before one.
pub(crate) type Number = u64;

/// Makes the steps of a read that has been measured, and has room if it needs any.
pub(crate) type Admit = Box<dyn FnOnce(Reading, Result<Lease, IoError>) -> Steps + Send>;

/// What is left to do of a call.
pub(crate) enum Work {
    /// A read that has yet to get room for its bytes.
    Queued(Box<Reading>, Admit),
    Read(Steps),
    Write(Steps),
}

struct Call {
    paths: Vec<Rc<Path>>,
    is_write: bool,
    demand: Demand,
    /// `None` while a thread moves a piece.
    work: Option<Work>,
}

/// The unfinished calls.
#[derive(Clone, Default)]
pub(crate) struct Order(Rc<RefCell<Calls>>);

#[derive(Default)]
struct Calls {
    by_number: BTreeMap<Number, Call>,
    reads: ByPath,
    writes: ByPath,
    count: Number,
}

type ByPath = BTreeSet<(Rc<Path>, Number)>;

/// Stands for a call in a queue. A queue drops it if the call is cancelled, which ends the call.
pub(crate) struct Ticket {
    order: Order,
    pub(crate) number: Number,
}

impl Order {
    pub(crate) fn add(&self, paths: &[PathBuf], demand: Demand, work: Work) -> Ticket {
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let paths: Vec<Rc<Path>> = paths.iter().map(|path| absolute(path).into()).collect();
        let (calls, is_write) = (&mut *self.0.borrow_mut(), matches!(work, Work::Write(_)));
        let number = calls.count;
        calls.count += 1;
        calls.by_path(is_write).extend(paths.iter().map(|path| (path.clone(), number)));
        calls.by_number.insert(number, Call { paths, is_write, demand, work: Some(work) });
        Ticket { order: self.clone(), number }
    }

    /// The call that must move for that of `ticket` to get on: itself, or one that it follows.
    /// It is `None` once the call has ended.
    pub(crate) fn next_for(&self, ticket: &Ticket) -> Option<Number> {
        let calls = self.0.borrow();
        let own = calls.by_number.contains_key(&ticket.number).then_some(ticket.number);
        std::iter::successors(own, |&number| calls.first_before(number)).last()
    }

    /// The unfinished writes, the oldest first.
    pub(crate) fn writes(&self) -> Vec<Number> {
        let calls = self.0.borrow();
        calls
            .by_number
            .iter()
            .filter(|(_, call)| call.is_write)
            .map(|(&number, _)| number)
            .collect()
    }

    /// Takes a call's work out. The call keeps its place until [`put_back`](Self::put_back).
    pub(crate) fn take(&self, number: Number) -> (Work, Demand) {
        let calls = &mut *self.0.borrow_mut();
        let call = calls.by_number.get_mut(&number).expect("the call has not ended");
        (call.work.take().expect("one piece moves at a time"), call.demand.clone())
    }

    /// Ends the call if no work is left, or if it was cancelled meanwhile.
    pub(crate) fn put_back(&self, number: Number, rest: Option<Work>) {
        let calls = &mut *self.0.borrow_mut();
        let call = calls.by_number.get_mut(&number).expect("a call stays while its work is out");
        call.work = rest;
        if call.work.is_none() || call.demand.is_cancelled() {
            calls.remove(number);
        }
    }
}

impl Calls {
    /// The oldest call that `number` follows.
    fn first_before(&self, number: Number) -> Option<Number> {
        let call = &self.by_number[&number];
        let kinds = [&self.writes].into_iter().chain(call.is_write.then_some(&self.reads));
        let firsts = kinds.flat_map(|calls| {
            let first =
                |path: &Rc<Path>| calls.range((path.clone(), 0)..(path.clone(), number)).next();
            call.paths.iter().filter_map(first)
        });
        firsts.map(|&(_, earlier)| earlier).min()
    }

    fn by_path(&mut self, is_write: bool) -> &mut ByPath {
        if is_write { &mut self.writes } else { &mut self.reads }
    }

    fn remove(&mut self, number: Number) {
        let Some(call) = self.by_number.remove(&number) else { return };
        for path in call.paths {
            self.by_path(call.is_write).remove(&(path, number));
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let calls = &mut *self.order.0.borrow_mut();
        if calls.by_number.get(&self.number).is_some_and(|call| call.work.is_some()) {
            calls.remove(self.number);
        }
    }
}
