//! The gate's shared memory. A helper process can write anything to it, so no value is trusted as
//! an index or as a process's id.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, fence};
use std::time::Duration;

use crate::cpu_list::MOST_CPUS;
use crate::os::gate::{self as os, Zeroable};
use crate::{Core, current_cpu};

/// Threads beyond these numbers have only their OS priority.
pub(super) const CLAIMS: usize = 512;
pub(super) const SEATS: usize = 256;

#[repr(C)]
pub(super) struct Table {
    /// Held threads wait for this to change.
    changes: AtomicU32,
    /// Not zero if one may be waiting.
    held: AtomicU32,
    pub(super) releases: AtomicU32,
    claims_used: AtomicU32,
    claims: [AtomicU64; CLAIMS],
    pub(super) seats_used: AtomicU32,
    pub(super) seats: [SeatState; SEATS],
    /// The game's process.
    pub(super) game: AtomicU32,
    /// How many threads can run at once.
    pub(super) width: AtomicU32,
    /// By CPU: one more than the index of its core, or zero if the plan does not know it.
    cores: [AtomicU16; MOST_CPUS],
}

#[expect(unsafe_code)]
// SAFETY: it holds only atomic integers, for which any bits are valid.
unsafe impl Zeroable for Table {}

/// A physical core, since a thread on its other logical CPU slows it too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CoreId(u16);

impl CoreId {
    const UNKNOWN: Self = Self(0);

    /// Its place in the plan's topology.
    pub(super) fn index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }

    pub(super) fn is(self, other: Self) -> bool {
        self == other && self != Self::UNKNOWN
    }
}

/// How urgent a claimant's work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// Background work that is due or raised. Other background work gives way to it.
    Urgent,
    /// A frame thread's work. All background work gives way to it.
    Frame,
}

/// What a claimant is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Urgent = 1,
    Frame,
    /// A frame thread waits for a lock, and keeps its core for the holder.
    LockWait,
    /// A frame thread is parked, and will wake on this core. It holds nobody.
    Parked,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Claim {
    pub(super) thread: u32,
    pub(super) core: CoreId,
    pub(super) usage: Use,
}

impl Claim {
    pub(super) fn is_of_frame(self) -> bool {
        matches!(self.usage, Use::Frame | Use::LockWait)
    }

    #[inline]
    fn unpack(bits: u64) -> Option<Self> {
        let uses = [Use::Urgent, Use::Frame, Use::LockWait, Use::Parked];
        let usage = *uses.get(usize::from(bits as u16).checked_sub(1)?)?;
        Some(Self { thread: (bits >> 32) as u32, core: CoreId((bits >> 16) as u16), usage })
    }

    #[inline]
    fn pack(self) -> u64 {
        u64::from(self.thread) << 32 | u64::from(self.core.0) << 16 | self.usage as u64
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    /// The thread is parked, or the seat is empty.
    Resting,
    Working,
    /// It has been sent the signal, and has not run since.
    Signalled,
    Held,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct SeatState {
    pub(super) thread: AtomicU32,
    /// Where it last looked at the gate.
    core: AtomicU16,
    activity: AtomicU16,
    /// Not zero for a thread that only ever runs on a core which nothing else wants.
    pub(super) is_idle_priority: AtomicU16,
    /// Not zero while another thread changes its CPUs.
    pub(super) is_moving: AtomicU16,
}

impl SeatState {
    #[inline]
    pub(super) fn activity(&self) -> Activity {
        let all = [Activity::Resting, Activity::Working, Activity::Signalled, Activity::Held];
        all[usize::from(self.activity.load(Relaxed)) % all.len()]
    }

    #[inline]
    pub(super) fn set(&self, activity: Activity) {
        self.activity.store(activity as u16, Relaxed);
    }

    /// Tells whether it was in the state `from`.
    pub(super) fn change(&self, from: Activity, to: Activity) -> bool {
        self.activity.compare_exchange(from as u16, to as u16, Relaxed, Relaxed).is_ok()
    }

    #[inline]
    pub(super) fn core(&self) -> CoreId {
        CoreId(self.core.load(Relaxed))
    }

    #[inline]
    pub(super) fn set_core(&self, core: CoreId) {
        if self.core() != core {
            self.core.store(core.0, Relaxed);
        }
    }

    pub(super) fn clear(&self) {
        self.set(Activity::Resting);
        self.thread.store(0, Relaxed);
    }
}

impl Table {
    pub(super) fn describe(&self, cores: &[Core], quota: usize) {
        self.game.store(std::process::id(), Relaxed);
        self.width.store(cores.len().min(quota) as u32, Relaxed);
        for (number, core) in (1..).zip(cores) {
            for slot in core.cpus.iter().filter_map(|&cpu| self.cores.get(cpu)) {
                slot.store(number, Relaxed);
            }
        }
    }

    #[inline]
    pub(super) fn current_core(&self) -> CoreId {
        let core = current_cpu().and_then(|cpu| self.cores.get(cpu));
        core.map_or(CoreId::UNKNOWN, |core| CoreId(core.load(Relaxed)))
    }

    /// Each claim, with its slot.
    #[inline]
    pub(super) fn claims(&self) -> impl Iterator<Item = (usize, Claim)> + Clone {
        let used = self.claims.iter().take(self.claims_used.load(Relaxed) as usize);
        used.enumerate().filter_map(|(slot, bits)| Some((slot, Claim::unpack(bits.load(Relaxed))?)))
    }

    #[inline]
    pub(super) fn set_claim(&self, slot: usize, claim: Option<Claim>) {
        let Some(bits) = self.claims.get(slot) else { return };
        bits.store(claim.map_or(0, Claim::pack), Relaxed);
        if slot as u32 >= self.claims_used.load(Relaxed) {
            self.claims_used.fetch_max(slot as u32 + 1, Relaxed);
        }
    }

    #[inline]
    pub(super) fn used_seats(&self) -> &[SeatState] {
        &self.seats[..SEATS.min(self.seats_used.load(Relaxed) as usize)]
    }

    /// Has the held threads look again at what the caller has just changed.
    #[inline]
    pub(super) fn wake_held(&self) {
        // Pairs with the fence in `hold`: this sees the flag, or that thread sees the change.
        fence(SeqCst);
        // The swap pairs with the store in `hold`, so the change comes after what that thread saw.
        if self.held.load(Relaxed) > 0 && self.held.swap(0, Acquire) > 0 {
            self.changes.fetch_add(1, Relaxed);
            os::wake_all(&self.changes);
        }
    }

    /// Blocks for at most `timeout` if `must_wait`, which is asked after the flag is raised.
    ///
    /// Only a waker clears the flag, so a helper that is killed here leaves nothing to undo.
    pub(super) fn hold(&self, timeout: Duration, must_wait: impl FnOnce() -> bool) {
        let seen = self.changes.load(Relaxed);
        // Pairs with the swap in `wake_held`.
        self.held.store(1, Release);
        // Pairs with the fence in `wake_held`.
        fence(SeqCst);
        if must_wait() {
            os::wait(&self.changes, seen, timeout);
        }
    }
}
