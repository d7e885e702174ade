//! How a loop is shown to other threads, and how any thread takes part in it.
//!
//! A helper reads a posting with no claim, so what it reads may mix two loops. It reads the
//! generation first, and a claim succeeds only in that generation: which proves the rest current.

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

use super::run::item_of;
use crate::fork::{Group, Reach};
use crate::pool::{Context, Lane, OnExit, Seat, worker};
use crate::protocol::shares::{Deal, Shares};

/// How a loop is cut up, in grains.
#[derive(Clone, Copy)]
pub(super) struct Sizing {
    /// How many participants start with a range of their own.
    pub(super) homes: u16,
    pub(super) shortest: u16,
    pub(super) longest: u16,
    /// Whether helpers should wake more helpers.
    pub(super) wake: bool,
}

impl Sizing {
    fn pack(self) -> u64 {
        let fields = [self.homes, self.shortest, self.longest, self.wake.into()];
        fields.into_iter().fold(0, |bits, field| bits << 16 | u64::from(field))
    }

    fn unpack(bits: u64) -> Self {
        let [homes, shortest, longest, wake] = [48, 32, 16, 0].map(|at| (bits >> at) as u16);
        Self { homes, shortest, longest, wake: wake != 0 }
    }

    /// Blocks shrink toward the end of a range, so that participants finish together.
    #[inline]
    fn block(self, left: usize) -> usize {
        (left / 2).min(self.longest.into()).max(self.shortest.into()).min(left)
    }
}

/// The part of a group's record that describes a loop. `generation` orders the other fields.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Posting {
    generation: AtomicU32,
    /// Zero while the record holds no loop.
    sizing: AtomicU64,
    /// The loop that the same thread is running around this one.
    outer: AtomicPtr<Group>,
    /// With the index of the seat that the record belongs to.
    shares: OnceLock<(Shares, usize)>,
}

impl Posting {
    /// Shows `group`'s loop to other threads until the guard is dropped.
    #[inline]
    pub(super) fn post<'a, 'p>(
        cx: &'a Context<'p>,
        group: &'p Group,
        grains: usize,
        sizing: Sizing,
    ) -> impl Drop + use<'a, 'p> {
        let (own, outer) = (&group.posting, cx.own_loop.replace(Some(group)));
        let generation = own.generation.load(Relaxed).wrapping_add(1);
        link(&own.outer, outer);
        let shares = own.shares.get_or_init(|| (Shares::new(cx.crew.width()), cx.index));
        shares.0.of(generation, sizing.homes.into()).start(grains);
        own.sizing.store(sizing.pack(), Relaxed);
        // Pairs with the load in `read`.
        own.generation.store(generation, Release);
        link(&cx.seat.posted_loop, Some(group));
        // An outermost record stays linked, so that spinners see the next loop one miss sooner.
        let withdraw = move |outer: Option<&'p Group>| {
            own.sizing.store(0, Relaxed);
            cx.own_loop.set(outer);
            link(&cx.seat.posted_loop, outer.or(Some(group)));
        };
        OnExit(withdraw, outer)
    }

    /// Runs blocks as the loop's caller until none is left to claim.
    #[inline]
    pub(super) fn take_part(&self, cx: &Context, group: &Group, mut between_blocks: impl FnMut()) {
        let (deal, sizing, _) = self.read().expect("the loop is posted");
        while let Some(block) = deal.claim(0, |left| sizing.block(left)) {
            // SAFETY: the block was just claimed, in the group that the caller has open.
            unsafe { group.execute(cx, item_of(block)) };
            between_blocks();
        }
    }

    #[inline]
    fn read(&self) -> Option<(Deal<'_>, Sizing, usize)> {
        // Pairs with the store in `post`.
        let generation = self.generation.load(Acquire);
        let sizing = Sizing::unpack(self.sizing.load(Relaxed));
        let (shares, owner) = self.shares.get().filter(|_| sizing.homes > 0)?;
        Some((shares.of(generation, sizing.homes.into()), sizing, *owner))
    }
}

/// Writes only a change, so that the line stays in the caches of the threads that poll it.
#[inline]
fn link(link: &AtomicPtr<Group>, to: Option<&Group>) {
    let to = to.map_or(ptr::null(), ptr::from_ref).cast_mut();
    if link.load(Relaxed) != to {
        // Pairs with the load in `record_at`.
        link.store(to, Release);
    }
}

#[inline]
fn record_at(link: &AtomicPtr<Group>) -> Option<&Group> {
    // SAFETY: the link is null or a record of the seat that holds it, and they are freed together.
    unsafe { link.load(Acquire).as_ref() }
}

/// A seat's loops, innermost first. Links lead only to shallower records, so this ends.
#[inline]
fn posted(seat: &Seat) -> impl Iterator<Item = &Group> {
    std::iter::successors(record_at(&seat.posted_loop), |group| record_at(&group.posting.outer))
}

/// Whether `seat` has a `wanted` loop to join, besides the one that this thread is in.
pub(crate) fn is_offered(cx: &Context, seat: &Seat, wanted: impl Fn(&Group) -> bool) -> bool {
    let is_joined = |group| cx.group.get().is_some_and(|joined| ptr::eq(joined, group));
    posted(seat).filter(|&group| !is_joined(group)).any(|group| {
        group.posting.read().is_some_and(|(deal, ..)| deal.has_items()) && wanted(group)
    })
}

/// Works on a loop posted at `seat`. Returns false if there was nothing to claim.
#[inline]
pub(crate) fn help<'p>(cx: &Context<'p>, seat: &'p Seat, lane: Lane, reach: Reach) -> bool {
    posted(seat).any(|group| help_with(cx, group, lane, reach))
}

/// Lets a loop's waiting caller take back items that a helper stole and has not reached.
#[inline]
pub(crate) fn help_own(cx: &Context, lane: Lane, reach: Reach) -> bool {
    matches!(reach, Reach::Within(_))
        && cx.own_loop.get().is_some_and(|group| help_with(cx, group, lane, reach))
}

fn help_with<'p>(cx: &Context<'p>, group: &'p Group, lane: Lane, reach: Reach) -> bool {
    let Some((deal, sizing, owner)) = group.posting.read() else { return false };
    if cx.crew.lane(group.tier()) != lane || !reach.covers(group) {
        return false;
    }
    // The owner has the first home, and gives its own to the first seat.
    let home = match owner {
        owner if owner == cx.index => 0,
        owner if cx.index == 0 => owner,
        _ => cx.index,
    };
    let claim = || deal.claim(home, |left| sizing.block(left));
    let Some(first) = claim() else { return false };
    let visit = || {
        if sizing.wake && sizing.homes > 2 {
            cx.crew.idle.wake(worker::WAKE_FAN_OUT);
        }
        cx.end_search();
        for block in std::iter::once(first).chain(std::iter::from_fn(claim)) {
            // SAFETY: the block was just claimed, and `help_in` made its group current.
            unsafe { group.execute(cx, item_of(block)) };
            cx.pass_job_boundary(group, reach);
        }
    };
    // SAFETY: `first` is a claim.
    unsafe { cx.help_in(group, visit) };
    true
}
