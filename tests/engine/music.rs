//! Music in a game: streamed from a file, and heard in the recording of the mix.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use tactus::prelude::*;

use crate::unpaced;

/// Never zero, and with no short period, so that a lost or repeated frame shows.
fn sawtooth(frames: usize) -> impl Iterator<Item = i16> + Clone {
    (0..frames).map(|frame| 1 + (frame % 9_973) as i16)
}

fn write_wav(path: &Path, frames: usize) {
    let sample_format = SampleFormat::Int;
    let spec = WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 16, sample_format };
    let mut writer = WavWriter::create(path, spec).unwrap();
    sawtooth(frames).for_each(|sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
}

/// Plays `path` from the first step and fades it out at step `fade`. Returns the left channel.
fn play(path: &Path, play: Play, fade: u64, steps: u64, workers: usize) -> (Music, Vec<i16>) {
    let (started, out) = (Arc::new(OnceLock::new()), path.with_file_name("out.wav"));
    let (path, music) = (path.to_owned(), started.clone());
    let system = move |content: Res<Content>, audio: Res<Audio>, time: Res<Time>| {
        let music = music.get_or_init(|| content.play_music(&path, play));
        if time.tick() == fade {
            audio.fade_out(music.voice(), 0.5);
        }
    };
    let settings =
        Settings { audio_out: Some(out.clone()), workers: Some(workers), ..unpaced(steps) };
    let report = App::new("music").system("play", system).run_with(settings).unwrap();
    assert_eq!(report.audio_underruns, 0);
    let samples = WavReader::open(out).unwrap().into_samples().step_by(2).map(Result::unwrap);
    (started.get().unwrap().clone(), samples.collect())
}

#[test]
fn a_loop_of_any_length_has_no_seam() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("loop.wav");
    for (frames, workers) in [(7, 1), (100_001, 0), (600_011, 2)] {
        write_wav(&path, frames);
        let (music, heard) = play(&path, Play::default().looping(), u64::MAX, 1_600, workers);
        assert_eq!(heard.len(), 1_600 * 800);
        let heard = heard.into_iter().skip_while(|&sample| sample == 0);
        assert!(heard.eq(sawtooth(frames).cycle().take(1_600 * 800 - 120)), "{frames} frames");
        assert!(music.error().is_none());
    }
}

#[test]
fn fades_are_heard_and_the_mix_is_the_same_at_any_worker_count() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tune.wav");
    write_wav(&path, 70_000);
    let settings = Play::default().looping().pitch(1.3).fade_in(1.0);
    let [(_, heard), (_, again)] = [0, 3].map(|workers| play(&path, settings, 180, 240, workers));
    assert!(heard == again);
    let peaks: Vec<_> = heard.chunks(12_000).map(|part| *part.iter().max().unwrap()).collect();
    assert!(peaks[0] < 3_000 && peaks[8] > 9_900 && peaks[13] < 6_000, "{peaks:?}");
    assert_eq!(peaks[15], 0);
}

#[test]
fn a_file_that_cannot_be_played_is_named_with_the_cause_and_the_game_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("notes.ogg"), "la la la").unwrap();
    std::fs::write(path("empty.ogg"), "").unwrap();
    std::fs::create_dir(path("album")).unwrap();
    for (name, cause) in [
        ("absent.ogg", "cannot read"),
        ("album", "cannot read"),
        ("notes.ogg", "it is not"),
        ("empty.ogg", "is empty"),
    ] {
        let (music, heard) = play(&path(name), Play::default().looping(), u64::MAX, 5, 1);
        let error = music.error().unwrap().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
        assert!(music.has_ended() && heard == [0; 4_000]);
    }

    write_wav(&path("silent.wav"), 0);
    let (music, _) = play(&path("silent.wav"), Play::default().looping(), u64::MAX, 5, 1);
    assert!(music.has_ended() && music.error().is_none());
}
