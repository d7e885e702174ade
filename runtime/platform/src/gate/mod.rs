//! Keeps background threads off the cores that more urgent threads are using.
//!
//! Idle priority is not enough for that: about once a second on each core, Linux runs an idle thread
//! for a whole tick of up to 4 ms while an ordinary one waits. So a thread with urgent work *claims*
//! its core, and a background thread that finds itself on a claimed core blocks.
//!
//! It looks at each [checkpoint](Seat::checkpoint). On Linux, a frame thread also sends a signal to
//! the background threads that it displaces. That stays pending until they next run, so they look
//! before they do anything else, even if their code has no checkpoints.
//!
//! A held thread may have a lock that the claimant comes to need, such as the allocator's. So it goes
//! on whenever the claimant is blocked. Every hold is bounded, and the gate guards no data, so all
//! access is relaxed: a stale read costs some time and nothing else.

mod claim;
mod seat;
mod table;

use std::io;
use std::sync::atomic::Ordering::Relaxed;

pub use claim::Claimant;
pub use seat::{Seat, Yields, checkpoint};
pub use table::Rank;
use table::{SEATS, Table};

use crate::os::gate::Memory;
use crate::{ThreadPlan, Topology};

/// The claims on a machine's cores, and the background threads that give way to them.
///
/// On Linux it is in memory that helper processes can share.
pub struct Gate {
    memory: Memory<Table>,
    /// What only the game may write, for each seat.
    occupants: Box<[claim::Occupant]>,
    /// The CPUs of each core, if frame threads are to be kept on separate ones.
    steering: Option<Box<[Vec<usize>]>>,
}

impl Gate {
    /// A gate for the machine that `plan` was made for.
    pub fn new(plan: &ThreadPlan) -> io::Result<Self> {
        let Topology { cores, quota } = &plan.topology;
        let steering = plan.keeps_apart.then(|| cores.iter().map(|it| it.cpus.clone()).collect());
        let gate = Self::with(Memory::new()?, steering);
        gate.table().describe(cores, quota.unwrap_or(usize::MAX));
        Ok(gate)
    }

    fn with(memory: Memory<Table>, steering: Option<Box<[Vec<usize>]>>) -> Self {
        Self { memory, occupants: (0..SEATS).map(|_| Default::default()).collect(), steering }
    }

    /// The gate's memory, to send to a helper process.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    pub fn file(&self) -> std::os::fd::BorrowedFd<'_> {
        self.memory.file()
    }

    /// In a helper process, opens the gate whose [`file`](Self::file) it was sent.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    pub fn open(file: std::os::fd::OwnedFd) -> io::Result<Self> {
        Ok(Self::with(Memory::open(file)?, None))
    }

    /// Keeps a seat for a thread of `process`, and gives its number. There are 256.
    pub fn reserve_seat(&self, process: u32) -> Option<usize> {
        let number = self.occupants.iter().position(|occupant| occupant.admit(process))?;
        self.table().seats_used.fetch_max(number as u32 + 1, Relaxed);
        Some(number)
    }

    /// Frees a seat whose thread has ended. For a process, call it before the id is given up.
    pub fn free_seat(&self, number: usize) {
        self.table().seats[number].clear();
        self.occupants[number].leave();
    }

    /// Whether the thread in a seat is blocked only because its core is claimed.
    pub fn is_held(&self, number: usize) -> bool {
        self.table().seats[number].activity() == table::Activity::Held
    }

    /// About how many threads are at urgent background work.
    pub fn urgent_claims(&self) -> usize {
        self.table().claims().filter(|(_, claim)| claim.usage == table::Use::Urgent).count()
    }

    /// Lets every held thread run on to its next checkpoint, as at the end of a frame.
    #[inline]
    pub fn release(&self) {
        self.table().releases.fetch_add(1, Relaxed);
        self.table().wake_held();
    }

    #[inline]
    fn table(&self) -> &Table {
        &self.memory
    }
}
