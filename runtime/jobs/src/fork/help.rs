//! Finds borrowed work on other seats, and does it.

use std::ptr;
use std::time::Duration;

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use super::Group;
use crate::pool::{Context, Lane, Seat, raise, worker};
use crate::protocol::deque::{Entry, Mark};
use crate::{current, loops};

/// A thief takes up to half of a group's queue, but no more than this, in one visit.
const MOST_STOLEN: usize = 64;
/// A job that takes less than this is done sooner by its spawner.
const WORTH_STEALING: Duration = Duration::from_nanos(100);

/// Which work a thread may take.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'p> {
    /// The thread is inside no job, and turns to more urgent work between jobs.
    Anything,
    /// The thread has turned to urgent work, and turns no further.
    Urgent,
    /// The thread waits for this group, and takes only what the group waits for.
    Within(&'p Group),
}

impl Reach<'_> {
    #[inline]
    pub(crate) fn covers(self, group: &Group) -> bool {
        match self {
            Self::Within(ancestor) => group.is_within(ancestor),
            _ => true,
        }
    }
}

/// Does some work in `lane` for another thread. Returns false if there was none.
#[inline]
pub(crate) fn help(cx: &Context, lane: Lane, reach: Reach) -> bool {
    let may_steal = matches!(reach, Reach::Urgent) || cx.job_pace.may_look();
    loops::help_own(cx, lane, reach)
        || cx.crew.seats_after(cx.index).any(|seat| {
            loops::help(cx, seat, lane, reach) || (may_steal && steal(cx, seat, lane, reach))
        })
}

/// Whether [`help`] would find work for an idle thread, or for one that waits for `within`.
pub(crate) fn any_offered(cx: &Context, within: Option<&Group>) -> bool {
    let reach = within.map_or(Reach::Anything, Reach::Within);
    let lanes = if within.is_some() { &Lane::ALL } else { cx.lanes() };
    let covers = |group: &Group| reach.covers(group) && lanes.contains(&cx.crew.lane(group.tier()));
    let wanted = |entry| cx.group_of(entry).is_some_and(covers);
    cx.crew.seats_after(cx.index).any(|seat| {
        loops::is_offered(cx, seat, covers) || seat.jobs.iter().any(|deque| deque.offers(wanted))
    })
}

#[inline]
fn steal(cx: &Context, seat: &Seat, lane: Lane, reach: Reach) -> bool {
    let victim = &seat.jobs[lane as usize];
    let wanted = |entry| cx.group_of(entry).is_some_and(|group| reach.covers(group));
    if victim.len() == 0 || cx.leaves_to_faster(victim, lane, wanted) {
        return false;
    }
    let Some(entry @ [item, address]) = victim.steal_if(wanted) else { return false };
    let group = cx.group_of(entry).expect("it was wanted");
    let visit = || {
        let (mark, left) = (cx.deque().mark(), victim.len());
        let more = std::iter::from_fn(|| victim.steal_if(|[_, other]| other == address));
        let more =
            more.take((left / 2).min(MOST_STOLEN)).map(|entry| cx.deque().push(entry)).count();
        raise(&seat.may_want_joins);
        // One call for each deque that still has work: a helper passes the word on for its own only.
        for _ in 0..usize::from(more > 0) + usize::from(left > more) {
            cx.call_for_help(group);
        }
        cx.end_search();
        // SAFETY: the steal is a claim.
        if unsafe { group.work() }.may_be_tiny() {
            cx.job_pace.stole(1 + more, WORTH_STEALING);
        }
        // SAFETY: the steal claimed the item, and `help_in` made its group current.
        unsafe { group.execute(cx, item) };
        cx.drain(group, mark, reach);
    };
    // SAFETY: the steal is a claim.
    unsafe { cx.help_in(group, visit) };
    true
}

impl<'p> Context<'p> {
    #[inline]
    fn group_of(&self, [_, address]: Entry) -> Option<&'p Group> {
        // SAFETY: even in a stale or unused slot of a job deque, this word is zero or the address
        // of one of this pool's records, which all live as long as the pool.
        unsafe { ptr::with_exposed_provenance::<Group>(address).as_ref() }
    }

    /// Runs `visit`, which must not panic, as a helper in `group`.
    ///
    /// # Safety
    ///
    /// The caller holds a claim in `group`.
    #[inline]
    pub(crate) unsafe fn help_in(&self, group: &'p Group, visit: impl FnOnce()) {
        let _zone = span::open(|| {
            // SAFETY: the caller's claim, which outlasts this closure.
            let own = *unsafe { group.work() }.label();
            // SAFETY: the owner's job outlives the claim.
            let job = unsafe { current::with_job(group.job(), current::current_job_name) };
            let label = Label { name: job.unwrap_or(own.name), ..own };
            label.span(Kind::Share).urgency(group.tier()).detail(group.id()).fleeting(true)
        });
        let outer = (self.group.replace(Some(group)), self.credit.replace(0));
        // SAFETY: the owner's job outlives its wait, and so every item that `visit` claims.
        let visit =
            || unsafe { current::with_job(group.job(), || self.in_tier(group.tier(), visit)) };
        self.in_lane(self.crew.lane(group.tier()), visit);
        self.settle(group);
        self.group.set(outer.0);
        self.credit.set(outer.1);
    }

    /// Runs the current group's items from this thread's deque until none is above `mark`.
    ///
    /// The caller owns `group`, or has credit in it.
    #[inline]
    pub(super) fn drain(&self, group: &Group, mark: Mark, reach: Reach) {
        loop {
            if !group.strays.is_empty() {
                group.strays.take_all().for_each(|slot| {
                    self.offer(group, slot.as_ptr().expose_provenance());
                });
                self.call_for_help(group);
            }
            self.pass_job_boundary(group, reach);
            let Some([item, _]) = self.deque().pop_above(mark) else { return };
            raise(&self.seat.may_want_joins);
            // SAFETY: the pop claimed the item, which is the current group's by rule 4.
            unsafe { group.execute(self, item) };
        }
    }

    /// Lets a thread that is inside no other job turn to more urgent work for a while. It settles
    /// first, so that `group`'s owner can finish without it.
    #[inline]
    pub(crate) fn pass_job_boundary(&self, group: &Group, reach: Reach) {
        let lane = self.crew.lane(self.tier());
        if matches!(reach, Reach::Anything) && worker::may_be_outranked(self, lane) {
            self.settle(group);
            let left = self.group.take();
            // SAFETY: null is allowed. The label that it hides may not outlive the settling.
            unsafe { current::with_job(ptr::null(), || worker::run_outranking(self, lane)) };
            self.group.set(left);
        }
    }
}
