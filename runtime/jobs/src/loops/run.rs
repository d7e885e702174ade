//! The caller's side of a loop: decides how widely to share it, and starts it.

use std::ops::Range;
use std::ptr;
use std::time::Instant;

use tactus_profiler::Label;
use tactus_profiler::span::Kind;

use super::cost::Site;
use super::posting::{Posting, Sizing};
use crate::fork::{Fork, Work};
use crate::pool::Context;
use crate::protocol::shares::MOST_ITEMS;

// All in nanoseconds.
/// Below this, moving cache lines to a helper costs more than the helper saves.
const WORTH_SHARING: f32 = 1500.0;
/// About what sharing adds to the caller's time, and so to a measurement.
const SHARING_OVERHEAD: f32 = 400.0;
/// A run of small loops wakes a helper once it is this many times worth a wake.
const SMALL_LOOPS_FACTOR: f32 = 3.0;
/// A block this long hides the cost of claiming it.
const SHORTEST_BLOCK: f32 = 150.0;
/// Nobody can help with a claimed block, so this bounds the imbalance when costs are uneven.
const LONGEST_BLOCK: f32 = 4000.0;
/// With no measurement yet, each share is cut into this many blocks.
const BLOCKS_PER_UNKNOWN_SHARE: usize = 64;

type Body<'a> = &'a (dyn Fn(Range<usize>) + Sync);

/// Calls `body` with disjoint blocks that together cover `0..len`.
#[track_caller]
#[inline]
pub(super) fn for_blocks<F: Fn(Range<usize>) + Sync>(len: usize, body: F) {
    let label = Label::new("parallel loop");
    Context::with(|cx| {
        let Some(cx) = cx.filter(|cx| len > 1 && cx.join_limit > 0) else { return body(0..len) };
        // The closure's type tells apart the callers of a wrapper that has one source line.
        let kind = std::any::type_name::<F>().as_ptr().addr().rotate_left(32);
        let site = cx.private.costs.site(ptr::from_ref(label.location).addr() ^ kind);
        let trusted = site.use_trust(cx.pool.frames.state());
        if trusted && site.item_nanos().is_some_and(|nanos| nanos * (len as f32) < WORTH_SHARING) {
            body(0..len);
        } else {
            Call { cx, site, label, measure: !trusted, body: &body }.run(len);
        }
    });
}

struct Call<'a, 'p> {
    cx: &'a Context<'p>,
    site: &'a Site,
    label: Label,
    measure: bool,
    body: Body<'a>,
}

impl Call<'_, '_> {
    #[inline(never)]
    fn run(&self, len: usize) {
        let Some(item_nanos) = self.site.item_nanos() else {
            return self.share(0..len, None, true);
        };
        let (cx, total) = (self.cx, item_nanos * len as f32);
        if total < WORTH_SHARING {
            return self.run_alone(len, WORTH_SHARING);
        }
        let frame = cx.pool.frames.state();
        let wake = total >= self.worth_waking()
            || cx.private.costs.small_loops_add_up(
                frame,
                total,
                SMALL_LOOPS_FACTOR * self.worth_waking(),
            );
        let are_asleep = cx.crew.threads > 0 && cx.crew.idle.all_parked();
        if !wake && are_asleep && cx.index < cx.crew.first_thread {
            return self.run_alone(len, self.worth_waking());
        }
        self.share(0..len, Some(item_nanos), wake);
    }

    #[inline]
    fn worth_waking(&self) -> f32 {
        self.cx.pool.worth_a_wake().as_nanos() as u64 as f32
    }

    /// Runs a loop that is expected to be short, and shares the rest if it outlasts `limit`.
    fn run_alone(&self, len: usize, limit: f32) {
        if !self.measure {
            return (self.body)(0..len);
        }
        let (started, mut done) = (Instant::now(), 0);
        for end in [len.div_ceil(16), len.div_ceil(2), len] {
            (self.body)(done..end);
            done = end;
            let elapsed = started.elapsed().as_nanos() as f32;
            let item_nanos = elapsed / done as f32;
            if done == len {
                return self.site.record(self.cx.pool.frames.state(), item_nanos);
            } else if elapsed > limit {
                let wake = item_nanos * (len - done) as f32 >= self.worth_waking();
                return self.share(done..len, Some(item_nanos), wake);
            }
        }
    }

    fn share(&self, items: Range<usize>, item_nanos: Option<f32>, wake: bool) {
        let cx = self.cx;
        let grain = items.len().div_ceil(MOST_ITEMS);
        let grains = items.len().div_ceil(grain);
        // Threads beyond the cores would only preempt one another, in the middle of their blocks.
        let width = if item_nanos.is_some() {
            cx.crew.width().min(cx.pool.cores.max(2))
        } else {
            cx.crew.width()
        };
        let sizing = size_blocks(grains, item_nanos.map(|n| n * grain as f32), width, wake);
        let work = Loop { label: self.label, body: self.body, items, grain };
        let fork = Fork::new(cx, &work);
        let group = fork.group;
        let mut _posted = None;
        let (started, own_grains) = fork.run(grains, || {
            _posted = Some(Posting::post(cx, group, grains, sizing));
            if wake {
                cx.call_for_help(group);
            }
            let started = self.measure.then(Instant::now);
            let mut watched = started.filter(|_| !wake);
            group.posting.take_part(cx, group, || {
                // The estimate that woke nobody may be out of date.
                if watched.take_if(|started| started.elapsed() > cx.pool.worth_a_wake()).is_some() {
                    cx.call_for_help(group);
                }
            });
            (started, cx.credit.get())
        });
        if let Some(started) = started.filter(|_| own_grains > 0) {
            let elapsed = started.elapsed().as_nanos() as f32;
            let working = (elapsed - SHARING_OVERHEAD).max(elapsed / 4.0);
            self.site.record(cx.pool.frames.state(), working / (own_grains * grain) as f32);
        }
    }
}

fn size_blocks(grains: usize, grain_nanos: Option<f32>, width: usize, wake: bool) -> Sizing {
    let useful =
        grain_nanos.map_or(width, |nanos| (2.0 * nanos * grains as f32 / WORTH_SHARING) as usize);
    let homes = useful.max(2).min(width).min(grains);
    let share = grains / homes;
    let (shortest, longest) = match grain_nanos {
        Some(nanos) => ((SHORTEST_BLOCK / nanos) as usize, (LONGEST_BLOCK / nanos) as usize),
        None => (1, share / BLOCKS_PER_UNKNOWN_SHARE),
    };
    let shortest = shortest.min(share / 8).max(1);
    Sizing {
        homes: homes as u16,
        shortest: shortest as u16,
        longest: longest.min(share).max(shortest) as u16,
        wake,
    }
}

/// A group whose items are blocks of grains. On a line of its own, away from the caller's writes.
#[repr(align(64))]
struct Loop<'a> {
    body: Body<'a>,
    items: Range<usize>,
    /// Items per unit of the group.
    grain: usize,
    label: Label,
}

/// Packs a block of grains into an item.
#[inline]
pub(super) fn item_of(block: Range<usize>) -> usize {
    block.start << 16 | block.end
}

impl Work for Loop<'_> {
    fn label(&self) -> &Label {
        &self.label
    }

    fn profile(&self) -> (Kind, u32) {
        (Kind::Loop, self.items.len().try_into().unwrap_or(u32::MAX))
    }

    #[inline]
    unsafe fn run(&self, cx: &Context, item: usize) {
        let (start, end) = (item >> 16, item & MOST_ITEMS);
        cx.earn(end - start);
        let index = |grain: usize| {
            self.items.start + grain.saturating_mul(self.grain).min(self.items.len())
        };
        if !cx.group.get().is_some_and(|group| group.has_failed()) {
            (self.body)(index(start)..index(end));
        }
    }
}
