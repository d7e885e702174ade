//! Sounds as tools save them, and sounds that must be refused.

use tactus_assets::Sound;

use crate::rig::Rig;
use crate::sound_files::*;

#[track_caller]
fn assert_tone(sound: &Sound, channels: u16, tolerance: f32) {
    assert_eq!((sound.sample_rate, sound.channels, sound.samples.len()), (RATE, channels, 800));
    assert!(sound.samples.iter().zip(tone()).all(|(got, want)| (got - want).abs() <= tolerance));
}

#[test]
fn wav_loads_at_every_depth() {
    let rig = Rig::new();
    for (bits, tolerance) in [(8, 1e-2), (16, 1e-4), (24, 1e-6), (32, 0.0)] {
        assert_tone(&rig.sound(&wav(bits)), 2, tolerance);
    }
    let sound = rig.sound(&wav(32));
    assert_eq!(sound.seconds(), 0.05);
    assert!((sound.rms() - 0.125_f64.sqrt()).abs() < 1e-5);
}

#[test]
fn a_streamed_wav_runs_to_the_end_of_the_file() {
    let rig = Rig::new();
    for (riff, data) in [(0, 0), (36, 0), (0x7FFF_F024, 0x7FFF_F000), (u32::MAX, u32::MAX)] {
        let mut file = wav(16);
        file[4..8].copy_from_slice(&riff.to_le_bytes());
        file[40..44].copy_from_slice(&data.to_le_bytes());
        assert_tone(&rig.sound(&file), 2, 1e-4);
    }
}

#[test]
fn other_chunks_in_a_wav_are_not_samples() {
    let (file, odd_chunk) = (wav(16), b"LIST\x03\0\0\0abc\0");
    let file = [&file[..36], odd_chunk, &file[36..], odd_chunk].concat();
    assert_tone(&Rig::new().sound(&file), 2, 1e-4);
}

#[test]
fn flac_loads_bare_in_ogg_and_chained() {
    let rig = Rig::new();
    assert_tone(&rig.sound(&flac()), 1, 1e-4);
    assert_tone(&rig.sound(&ogg_pages(1).concat()), 1, 1e-4);
    let chained = rig.sound(&[ogg_pages(1), ogg_pages(2)].concat().concat());
    assert_eq!(chained.samples, rig.sound(&flac()).samples.repeat(2));
}

#[test]
fn tags_are_not_mistaken_for_mp3_frames() {
    let rig = Rig::new();
    let lookalike = &mp3(1)[..125];
    let tagged = [b"ID3\x04\0\0\0\0\0\x7D", lookalike, &mp3(10), b"TAG", lookalike].concat();
    for file in [mp3(10), mp3_with_length(10), tagged] {
        let sound = rig.sound(&file);
        assert_eq!((sound.sample_rate, sound.channels, sound.samples.len()), (44_100, 1, 11_520));
    }
}

#[test]
fn a_cut_at_a_packet_boundary_is_still_truncation() {
    let rig = Rig::new();
    rig.refuses(&ogg_pages(1)[..4].concat(), "truncated");
    rig.refuses(&mp3_with_length(10)[..6 * MP3_FRAME_BYTES], "truncated");
}

#[test]
fn an_mp3_with_no_declared_length_shows_truncation_in_its_last_frame() {
    Rig::new().refuses(&mp3(10)[..6 * MP3_FRAME_BYTES + 100], "truncated");
}

#[test]
fn foreign_codecs_are_named() {
    let rig = Rig::new();
    rig.refuses(&ogg_page(1, 0, false, b"OpusHead\x01\x02"), "the Opus codec is not supported");
    rig.refuses(b"\xFF\xF1\x50\x80", "the AAC codec is not supported");
    rig.refuses(b"\xFF\xFD\x90\xC0", "MP2 codec is not supported");
    let mut adpcm = wav(16);
    adpcm[20] = 0x11;
    rig.refuses(&adpcm, "the ADPCM codec in WAV is not supported");
}

#[test]
fn impossible_numbers_are_refused() {
    let rig = Rig::new();
    let mut not_finite = wav(32);
    *not_finite.last_chunk_mut().unwrap() = f32::NAN.to_le_bytes();
    rig.refuses(&not_finite, "not finite");
    let mut no_rate = wav(16);
    no_rate[24..28].fill(0);
    rig.refuses(&no_rate, "sample rate");
    let mut endless = flac();
    endless[22] = 0xFF;
    rig.refuses(&endless, "too large");
}

#[test]
fn a_vorbis_codebook_of_impossible_shape_is_named_before_the_decoder_meets_it() {
    let identification =
        [&b"\x01vorbis\0\0\0\0\x01"[..], &RATE.to_le_bytes(), &[0; 12], b"\xB8\x01"].concat();
    let rig = Rig::new();
    for dimensions in [0_u16, 32, 33, 4_100] {
        // One codebook of two entries, each one bit long, with a lattice of values.
        let shape = [&b"\x05vorbis\0BCV"[..], &dimensions.to_le_bytes(), b"\x02\0\0\0\x10"];
        let setup = [&shape.concat()[..], &[0; 300]].concat();
        let packets = [&identification[..], b"\x03vorbis\0\0\0\0\0\0\0\0\x01", &setup];
        let pages = (0..3).flat_map(|number| ogg_page(1, number, false, packets[number]));
        rig.refuses(&pages.collect::<Vec<_>>(), "codebook 0 is damaged");
    }
}
