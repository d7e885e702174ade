//! The thread that does for the audio thread whatever may lock, allocate, free or block.
//!
//! It passes commands on, frees what comes back, keeps the recording, tends the streams' tasks, and
//! opens the device.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer};
use tactus_frame::Device;
use tactus_jobs::Promise;
use tactus_platform::ThreadSpec;

use crate::link::{Command, Reply, Shared};
use crate::output::Connection;
use crate::recording::Tape;
use crate::stream::Feeder;
use crate::{Output, OutputInfo, Recording, SAMPLE_RATE};

pub(crate) enum Message {
    Forward(Command),
    Tend(Feeder),
    Ask(Question),
}

/// Answered once the audio thread has carried out all earlier commands.
pub(crate) enum Question {
    Output(Promise<OutputInfo>),
    Recording(Promise<Recording>),
}

pub(crate) struct Keeper {
    commands: Producer<Command>,
    /// Commands for which the ring has had no room.
    waiting: VecDeque<Command>,
    replies: Consumer<Reply>,
    questions: VecDeque<Question>,
    feeders: Vec<Feeder>,
    tape: Tape,
    /// If a device was asked for.
    device: Option<Connection>,
    /// The audio thread should not wait for its next refill to look at the commands.
    is_urgent: bool,
    shared: Arc<Shared>,
}

impl Keeper {
    pub fn open(
        commands: Producer<Command>,
        replies: Consumer<Reply>,
        tape: Tape,
        callback: ThreadSpec,
        shared: Arc<Shared>,
    ) -> Self {
        let (waiting, questions, feeders, device, is_urgent) = Default::default();
        let mut keeper = Self {
            commands,
            waiting,
            replies,
            questions,
            feeders,
            tape,
            device,
            is_urgent,
            shared,
        };
        if keeper.shared.settings.output == Output::Device {
            let (device, command) = Connection::open(callback, keeper.shared.clone());
            keeper.device = Some(device);
            keeper.forward(command);
        }
        keeper
    }

    fn forward(&mut self, command: Command) {
        self.is_urgent |= !matches!(command, Command::Mix(_));
        self.waiting.push_back(command);
    }

    fn answer(&mut self, frames_recorded: u64) {
        match self.questions.pop_front().expect("each mark was sent for a question") {
            Question::Output(promise) => promise.fulfil(Ok(self.output_info())),
            Question::Recording(promise) if promise.is_cancelled() => {}
            Question::Recording(promise) => promise.fulfil(Ok(self.tape.take(frames_recorded))),
        }
    }

    fn output_info(&self) -> OutputInfo {
        let state = self.device.as_ref().map(Connection::state);
        let (output, latency) = match state {
            Some(Ok(latency)) => (Output::Device, latency),
            _ if self.shared.is_stepped() => (Output::Stepped, Duration::ZERO),
            _ => (Output::RealTime, self.shared.settings.latency),
        };
        let fallback = state.and_then(Result::err);
        OutputInfo { output, sample_rate: SAMPLE_RATE, latency, fallback }
    }
}

impl Device for Keeper {
    type Message = Message;

    fn receive(&mut self, message: Message) {
        match message {
            Message::Forward(command) => self.forward(command),
            Message::Tend(feeder) => self.feeders.push(feeder),
            Message::Ask(question) => {
                self.questions.push_back(question);
                self.forward(Command::Mark);
            }
        }
    }

    fn service(&mut self) -> Option<Instant> {
        if self.shared.is_closed.load(Relaxed) {
            // The audio thread has panicked. This fails the handles that would wait for it.
            (self.waiting, self.questions, self.feeders) = Default::default();
            return None;
        }
        let mut made_room = self.tape.wind();
        while let Ok(reply) = self.replies.pop() {
            made_room = true;
            match reply {
                Reply::Retired(source) => drop(source),
                Reply::Disconnected(line) => drop(line),
                Reply::Marked(frames_recorded) => self.answer(frames_recorded),
            }
        }
        self.feeders.retain(Feeder::tend);
        if let Some(command) = self.device.as_mut().and_then(Connection::tend) {
            self.forward(command);
        }

        let count = self.commands.slots().min(self.waiting.len());
        let room = self.commands.write_chunk_uninit(count).expect("only this end takes room");
        room.fill_from_iter(self.waiting.drain(..count));
        let has_unread = self.commands.slots() < self.commands.buffer().capacity();
        if self.is_urgent || !self.waiting.is_empty() {
            self.shared.audio_thread.unpark();
        } else if made_room && has_unread {
            self.shared.wake_if_stepped();
        }
        self.is_urgent = !self.waiting.is_empty();
        None
    }
}
