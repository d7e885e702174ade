//! What callers and the supervisor share. A caller takes no lock here.
//!
//! Going through the supervisor would add a wake to each call. So a free helper's link hangs on
//! its hook, and whoever takes it down may send that helper one job. A caller that does so tells
//! the supervisor by mail first, and does not wake it: the reply will.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::AcqRel;
use std::time::Instant;

use arc_swap::ArcSwap;
use crossbeam_utils::atomic::AtomicCell;
use tactus_frame::Mailbox;
use tactus_jobs::Tier;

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
    /// Only the supervisor changes it.
    pub roster: ArcSwap<Roster>,
    pub(super) mailbox: Mailbox<Mail>,
    /// One for each seat. The last is the relief's.
    pub(super) hooks: Box<[Hook]>,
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
    pub fn new(background: usize) -> io::Result<Self> {
        Ok(Self {
            poller: Arc::new(os::Poller::new()?),
            stopping: false.into(),
            roster: ArcSwap::default(),
            mailbox: Mailbox::new(),
            hooks: (0..=background).map(|_| Hook::new(None)).collect(),
            is_watching: false.into(),
        })
    }

    pub fn submit(&self, job: Job) {
        let job = Box::new(job);
        let Input::Packed(packet) = &job.input else { return self.post(Mail::Queue(job)) };
        let Some(link) = self.take_link(job.tier) else {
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
        let (relief, background) = self.hooks.split_last()?;
        if tier > Tier::Background { relief.take() } else { background.iter().find_map(Hook::take) }
    }

    pub(super) fn change_roster(&self, change: impl FnOnce(&mut Roster)) {
        let mut roster = Roster::clone(&self.roster.load());
        change(&mut roster);
        self.roster.store(roster.into());
    }

    pub(super) fn post(&self, mail: Mail) {
        self.mailbox.send(mail);
        self.poller.ring();
    }
}
