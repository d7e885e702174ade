//! The pacing, on a fake clock, with rodio's own conversions in place of a device.

use std::f64::consts::TAU;
use std::num::NonZero;

use rodio::cpal::ErrorKind;
use rodio::mixer::MixerSource;

use super::connection::GapWatch;
use super::health::{ErrorWatch, Health, LONGEST_RUN, PATIENCE};
use super::source::RingSource;
use super::*;
use crate::resample::tests::tone_and_rest;

struct Rig {
    pacer: Pacer,
    shared: Arc<Shared>,
    health: Arc<Health>,
    start: Instant,
    mixed: u64,
}

impl Rig {
    fn new() -> Self {
        let shared = Arc::new(Shared::default());
        let (pacer, health) = (Pacer::new(shared.clone()), Arc::default());
        Self { pacer, shared, health, start: Instant::now(), mixed: 0 }
    }

    /// Connects a device with a ring of 10 ms.
    fn plug_in(&mut self, rate: u32, channels: u16) -> MixerSource {
        let format = (NonZero::new(rate).unwrap(), NonZero::new(channels).unwrap());
        let (health, shared) = (self.health.clone(), self.shared.clone());
        let (source, line) = RingSource::new(rate as usize / 100, format, health, shared);
        self.pacer.connect(Some(Box::new(line)));
        let (mixer, device) = rodio::mixer::mixer(format.1, format.0);
        mixer.add(source);
        device
    }

    /// Mixes 1 kHz on the left, and the same at half the level on the right.
    fn refill(&mut self, time: Duration) -> Duration {
        let deadline = self.pacer.refill(self.start + time, || {
            self.mixed += 1;
            [1.0, 0.5].map(|level| level * (TAU * self.mixed as f64 / 48.0).sin() as f32)
        });
        deadline - self.start
    }

    fn underruns(&self) -> u64 {
        self.shared.underruns.load(Relaxed)
    }
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[test]
fn a_device_of_any_rate_and_channel_count_gets_a_clean_tone() {
    for rate in [8_000, 22_050, 44_100, 48_000, 96_000, 192_000] {
        for levels in [&[0.75][..], &[1.0, 0.5], &[1.0, 0.5, 0.0, 0.0, 0.0, 0.0]] {
            let mut rig = Rig::new();
            let mut device = rig.plug_in(rate, levels.len() as u16);
            let (period, mut played) = (rate as usize / 200 * levels.len(), Vec::new());
            for turn in 0..10 {
                rig.refill(millis(5 * turn));
                played.extend(device.by_ref().take(period));
            }
            for (channel, &level) in levels.iter().enumerate() {
                let samples: Vec<_> =
                    played[period + channel..].iter().copied().step_by(levels.len()).collect();
                let (tone, rest) = tone_and_rest(&samples, 1_000.0 / f64::from(rate));
                let is_right = (10_f64.powf(tone / 20.0) - level).abs() < 0.001 && rest < -80.0;
                assert!(is_right, "channel {channel} at {rate} Hz: {tone} and {rest} dB");
            }
            assert_eq!(rig.underruns(), 0);
        }
    }
}

#[test]
fn the_ring_shows_its_level_and_each_gap_in_it_counts_once() {
    let mut rig = Rig::new();
    let mut device = rig.plug_in(48_000, 2);
    device.nth(2 * 1_000 - 1);
    let seen = [120, 480, 481, 5_000, 240].map(|frames| {
        rig.refill(millis(1));
        device.nth(2 * frames - 1);
        rig.refill(millis(1));
        (rig.shared.ring_nanos.load(Relaxed), rig.underruns())
    });
    assert_eq!(seen, [(7_500_000, 0), (0, 0), (0, 1), (0, 2), (5_000_000, 2)]);
}

#[test]
fn the_clock_stands_in_while_a_device_is_stalled() {
    let mut rig = Rig::new();
    let mut device = rig.plug_in(48_000, 2);
    let mut deadline = rig.refill(millis(0));
    while deadline < millis(1_200) {
        deadline = rig.refill(deadline);
    }
    assert!(rig.mixed.abs_diff(48_000) < 1_500, "{}", rig.mixed);

    let before = rig.mixed;
    device.nth(2 * 240 - 1);
    rig.refill(millis(1_200));
    rig.refill(millis(1_300));
    assert_eq!((rig.mixed - before, rig.underruns()), (240, 0));
}

#[test]
fn a_thread_that_is_always_late_neither_drifts_nor_underruns_and_retries_each_second() {
    let (mut rig, mut retries) = (Rig::new(), 0);
    let mut deadline = rig.refill(millis(0));
    while deadline <= millis(10_500) {
        deadline = rig.refill(deadline + millis(13));
        retries += u32::from(rig.shared.retry_is_due.swap(false, Relaxed));
    }
    assert!((10_520 * 48..=10_530 * 48).contains(&rig.mixed), "{}", rig.mixed);
    assert_eq!((rig.underruns(), retries), (0, 10));
}

#[test]
fn each_stall_longer_than_the_latency_is_one_underrun() {
    let mut rig = Rig::new();
    let totals = [0, 29, 1_000, 1_010, 1_100].map(|time| {
        rig.refill(millis(time));
        rig.underruns()
    });
    assert_eq!(totals, [0, 0, 1, 1, 2]);
}

#[test]
fn errors_mean_a_loss_only_when_no_samples_are_taken_between_them() {
    let Rig { health, shared, start, .. } = Rig::new();
    let mut watch = ErrorWatch::new(health.clone(), shared);
    for turn in 0..5 {
        health.note_progress();
        let time = start + PATIENCE * turn;
        assert!((0..LONGEST_RUN).all(|_| !watch.judge(ErrorKind::BackendError, time)));
        assert!(watch.judge(ErrorKind::BackendError, time) && health.take_failing());
    }
    assert!(!health.is_lost());
    assert!(watch.judge(ErrorKind::BackendError, start + PATIENCE * 5) && health.is_lost());
}

#[test]
fn an_unplugged_device_is_lost_at_once() {
    let Rig { health, shared, .. } = Rig::new();
    ErrorWatch::new(health.clone(), shared).handle(ErrorKind::DeviceNotAvailable);
    assert!(health.is_lost());
}

#[test]
fn only_gaps_that_come_close_together_call_for_more_latency() {
    let (mut watch, start) = (GapWatch::default(), Instant::now());
    assert!((0..100).all(|gap| !watch.note(1, start + millis(3_000 * gap))));
    let verdicts = [2, 0, 2, 1].map(|gaps| watch.note(gaps, start + millis(400_000)));
    assert_eq!(verdicts, [false, false, false, true]);
}
