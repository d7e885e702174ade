//! What callers and the supervisor share. A caller takes no lock here.
//!
//! Going through the supervisor would add a wake to each call. So a free helper's link hangs on
//! its hook, and whoever takes it down may send that helper one job. A caller that does so tells
//! the supervisor by mail first, and does not wake it: the reply will.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crossbeam_utils::atomic::AtomicCell;
use tactus_frame::Mailbox;
use tactus_jobs::Tier;
use tactus_platform::ThreadSpec;

use super::ledger::JobId;
use crate::job::{Input, Job};
use crate::report::Roster;
use crate::wire::Packet;
use crate::{Cause, os};

pub(super) type Hook = AtomicCell<Option<Arc<os::Link>>>;
const _: () = assert!(Hook::is_lock_free());

pub(crate) struct Desk {
    pub poller: Arc<os::Poller>,
    pub stopping: AtomicBool,
    pub roster: Mutex<Roster>,
    pub(super) mailbox: Mailbox<Mail>,
    /// One for each seat. The last is the relief's.
    pub(super) hooks: Box<[Hook]>,
    /// The CPUs of each background helper, if it is pinned.
    places: Box<[Vec<usize>]>,
    /// The supervisor has a deadline, and so will see mail without being woken for it.
    pub(super) is_watching: AtomicBool,
}

pub(super) enum Mail {
    Queue(Box<Job>),
    /// Its caller sends it to the helper on this link.
    Sent(Box<Job>, Arc<os::Link>, Instant),
    Packed(JobId, Result<Arc<Packet>, Cause>),
}

impl Desk {
    pub fn new(background: &[ThreadSpec]) -> io::Result<Self> {
        Ok(Self {
            poller: Arc::new(os::Poller::new()?),
            stopping: false.into(),
            roster: Mutex::default(),
            mailbox: Mailbox::new(),
            hooks: (0..=background.len()).map(|_| Hook::new(None)).collect(),
            places: background.iter().map(|spec| spec.cpus.clone().unwrap_or_default()).collect(),
            is_watching: false.into(),
        })
    }

    pub fn submit(&self, job: Job) {
        let job = Box::new(job);
        let Input::Packed(packet) = &job.input else { return self.post(Mail::Queue(job)) };
        let Some(link) = self.take_link(job.demand.tier()) else {
            return self.post(Mail::Queue(job));
        };
        let packet = packet.clone();
        self.mailbox.send(Mail::Sent(job, link.clone(), Instant::now()));
        // A helper that cannot be reached is dead, or will be taken for hung.
        let is_lost = packet.send(&link).is_err();
        // Pairs with the swap in `Supervisor::deadline`: either it finds the mail, or this rings.
        if !self.is_watching.swap(true, AcqRel) || is_lost {
            self.poller.ring();
        }
    }

    fn take_link(&self, tier: Tier) -> Option<Arc<os::Link>> {
        if tier > Tier::Background {
            return self.hooks.last()?.take();
        }
        // A helper on the caller's own core could not start until the caller stops.
        let own_cpu = tactus_platform::current_cpu();
        let is_here = |cpus: &Vec<usize>| own_cpu.is_some_and(|cpu| cpus.contains(&cpu));
        let next = self.places.iter().position(is_here).map_or(0, |here| here + 1);
        (next..self.places.len()).chain(0..next).find_map(|seat| self.hooks[seat].take())
    }

    pub(super) fn post(&self, mail: Mail) {
        self.mailbox.send(mail);
        self.poller.ring();
    }
}
