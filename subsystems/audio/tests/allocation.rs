//! Neither the audio thread nor the device's callback allocates or frees, whatever a game does.
//!
//! The device is ALSA's `null`, which runs the real callback as fast as it can. This sets the
//! process's environment and allocator, so it is the only test in its binary.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicU64};
use std::time::Duration;

use glam::Vec3;
use tactus_audio::{Audio, AudioSettings, AudioThread, Bus, Clip, Output, Play};
use tactus_jobs::Jobs;
use tactus_platform::{Priority, Role, ThreadSpec};

/// Allocations and frees on the audio thread, and on the device's.
static CALLS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counting;

fn count(bytes: isize) {
    LIVE_BYTES.fetch_add(bytes, Relaxed);
    let mut name = [0_u8; 16];
    // SAFETY: a thread's name takes 16 bytes at most.
    unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
    for (watched, calls) in [&b"audio\0"[..], b"cpal_alsa_out\0"].into_iter().zip(&CALLS) {
        calls.fetch_add(name.starts_with(watched).into(), Relaxed);
    }
}

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn calls() -> [u64; 2] {
    CALLS.each_ref().map(|calls| calls.load(Relaxed))
}

fn play_for(audio: &Audio, seconds: f64) {
    let end = audio.now().after(seconds);
    while audio.now() < end {
        audio.advance(0.005);
        audio.take_recording().wait().unwrap();
    }
}

/// More commands at once than the rings hold, with the mixer left holding each clip's last reference.
fn flood(audio: &Audio, jobs: &Jobs) {
    let stream = audio.play_stream(jobs, Play::default().pitch(60.0), |mut feed| async move {
        loop {
            feed.write(44_100, 2, &[0.1; 2_000]).await;
        }
    });
    for number in 0..1_500_u16 {
        let clip = Clip::new(8_000 + 40 * u32::from(number), 1 + number % 3, vec![0.1; 1_200]);
        let play = Play::at(Vec3::X * f32::from(number % 50)).fade_in(0.001);
        let play = Play { looping: number % 7 == 0, ..play.start(audio.now().after(0.003)) };
        let voice = audio.play(&clip, play);
        audio.set_pitch(voice, [0.5, 1.0, f32::NAN, 64.0][usize::from(number % 4)]);
        audio.set_position(voice, Vec3::Z * f32::from(number % 40));
        audio.set_bus_volume(Bus::EFFECTS, f32::from(number % 2));
        audio.set_listener(Vec3::Y, Vec3::X);
    }
    play_for(audio, 0.25);
    audio.stop_all();
    while !stream.has_ended() {
        play_for(audio, 0.02);
    }
    play_for(audio, 0.02);
}

#[test]
fn the_audio_thread_and_the_callback_leave_the_heap_alone() {
    let config = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&config, "pcm.!default { type null }").unwrap();
    // SAFETY: the only other thread is the harness's, which is waiting for this one.
    unsafe { std::env::set_var("ALSA_CONFIG_PATH", config.path()) };
    let jobs = Jobs::new().unwrap();

    for output in [Output::Stepped, Output::RealTime, Output::Device] {
        let spec =
            ThreadSpec { priority: Priority::Normal, ..ThreadSpec::new("audio", Role::Audio) };
        let settings = AudioSettings {
            output,
            record: true,
            most_latency: Duration::ZERO,
            ..Default::default()
        };
        let thread = AudioThread::start(spec, settings).unwrap();
        let audio = thread.audio();
        assert_eq!(audio.output().wait().unwrap().output, output);
        // The device's thread is past its start once it has emptied the ring again and again.
        while output == Output::Device && audio.underruns() < 20 {
            play_for(&audio, 0.01);
        }
        play_for(&audio, 0.1);

        let (before, bytes) = (calls(), LIVE_BYTES.load(Relaxed));
        assert!(before[0] > 0 && (before[1] > 0) == (output == Output::Device), "{before:?}");
        flood(&audio, &jobs);
        assert_eq!(calls(), before, "{output:?}");
        // The clips came to 6 MB, and the stream's ring to 4. Its task lets go when it next runs.
        let kept = || LIVE_BYTES.load(Relaxed) - bytes;
        let is_freed = (0..2_000).any(|_| kept() < 3 << 20 || (play_for(&audio, 0.01), false).1);
        assert!(is_freed, "{output:?} kept {} bytes", kept());
    }
}
