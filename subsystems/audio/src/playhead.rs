//! Gives the mix out a frame at a time, and sends back what the mixer is done with.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rtrb::Producer;

use crate::Moment;
use crate::link::{Reply, Shared};
use crate::mixer::{BLOCK_FRAMES, Block, Frame, Mixer, Order, VOICE_SLOTS};
use crate::recording::Head;

pub(crate) struct Playhead {
    mixer: Mixer,
    block: Block,
    /// The next frame to give out.
    next: Moment,
    head: Option<Head>,
    is_losing_frames: bool,
    replies: Replies,
    shared: Arc<Shared>,
}

struct Replies {
    ring: Producer<Reply>,
    is_unannounced: bool,
}

impl Replies {
    fn send(&mut self, reply: Reply) {
        self.is_unannounced = true;
        assert!(self.ring.push(reply).is_ok(), "a command is taken only if its reply has room");
    }
}

impl Playhead {
    pub fn new(replies: Producer<Reply>, head: Option<Head>, shared: Arc<Shared>) -> Self {
        Self {
            mixer: Mixer::new(),
            block: [[0.0; 2]; _],
            next: Moment(0),
            head,
            is_losing_frames: false,
            replies: Replies { ring: replies, is_unannounced: false },
            shared,
        }
    }

    /// Whether the reply to another command would leave room for every voice to end.
    pub fn can_reply(&self) -> bool {
        self.replies.ring.slots() > VOICE_SLOTS
    }

    pub fn reply(&mut self, reply: Reply) {
        self.replies.send(reply);
    }

    pub fn obey(&mut self, order: Order) {
        self.mixer.obey(order, |source| self.replies.send(Reply::Retired(source)));
    }

    pub fn mark(&mut self) {
        self.reply(Reply::Marked(self.head.as_ref().map_or(0, Head::frames)));
    }

    pub fn next_frame(&mut self) -> Frame {
        let at = (self.next.0 % BLOCK_FRAMES as u64) as usize;
        if at == 0 {
            let _zone = tactus_profiler::zone("mix");
            self.block = self.mixer.next_block(|source| self.replies.send(Reply::Retired(source)));
            self.shared.mixed.store(self.mixer.now().0, Relaxed);
        }
        self.next.0 += 1;
        if let Some(head) = &mut self.head {
            let is_lost = !head.record(self.block[at]);
            if is_lost && !self.is_losing_frames {
                self.shared.count_underrun();
            }
            self.is_losing_frames = is_lost;
        }
        self.block[at]
    }

    /// Plays up to `end`, or returns false where a stream or the recording has to catch up first.
    pub fn play_without_gaps(&mut self, end: Moment) -> bool {
        while self.next < end {
            if self.next.0.is_multiple_of(BLOCK_FRAMES as u64) && !self.is_ready_for_block() {
                return false;
            }
            self.next_frame();
        }
        true
    }

    /// Calls the keeper if there is something for it to collect.
    pub fn announce(&mut self) {
        let has_replies = std::mem::take(&mut self.replies.is_unannounced);
        if has_replies || self.head.as_ref().is_some_and(Head::has_batch) {
            self.shared.ring_keeper();
        }
    }

    fn is_ready_for_block(&self) -> bool {
        self.head.as_ref().is_none_or(|head| head.room() >= BLOCK_FRAMES)
            && (self.mixer.is_fed() || self.shared.is_closing.load(Relaxed))
    }
}
