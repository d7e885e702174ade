//! Builds small sound files.

use std::f32::consts::TAU;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

pub const RATE: u32 = 8_000;
const FLAC_BLOCK: usize = 200;
pub const MP3_FRAME_BYTES: usize = 417;

/// 800 samples of a sine at half of full scale.
pub fn tone() -> Vec<f32> {
    (0..800).map(|n| 0.5 * (TAU * n as f32 / 20.0).sin()).collect()
}

/// The tone as 400 stereo frames: floats at 32 bits, and integers otherwise.
pub fn wav(bits_per_sample: u16) -> Vec<u8> {
    let sample_format = if bits_per_sample == 32 { SampleFormat::Float } else { SampleFormat::Int };
    let spec = WavSpec { channels: 2, sample_rate: RATE, bits_per_sample, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    let full_scale = 2_f32.powi(i32::from(bits_per_sample) - 1);
    for sample in tone() {
        match sample_format {
            SampleFormat::Float => writer.write_sample(sample).unwrap(),
            SampleFormat::Int => writer.write_sample((sample * full_scale) as i32).unwrap(),
        }
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// The tone in mono.
pub fn flac() -> Vec<u8> {
    [flac_header(), flac_frames().concat()].concat()
}

/// The tone in mono as FLAC in Ogg, page by page.
pub fn ogg_pages(serial: u32) -> Vec<Vec<u8>> {
    let first = [&b"\x7FFLAC\x01\x00\x00\x00"[..], &flac_header()].concat();
    let packets: Vec<_> = [first].into_iter().chain(flac_frames()).collect();
    let page = |(number, packet): (usize, &Vec<u8>)| {
        ogg_page(serial, number, number + 1 == packets.len(), packet)
    };
    packets.iter().enumerate().map(page).collect()
}

pub fn ogg_page(serial: u32, number: usize, last: bool, packet: &[u8]) -> Vec<u8> {
    let mut page = b"OggS\0".to_vec();
    page.push(2 * u8::from(number == 0) + 4 * u8::from(last));
    page.extend(((number * FLAC_BLOCK) as u64).to_le_bytes());
    page.extend([serial, number as u32, 0].map(u32::to_le_bytes).as_flattened());
    let lacing = [vec![255; packet.len() / 255], vec![(packet.len() % 255) as u8]].concat();
    page.extend([&[lacing.len() as u8], &lacing[..], packet].concat());
    let sum = crc(&page, 32, 0x04C1_1DB7);
    page[22..26].copy_from_slice(&sum.to_le_bytes());
    page
}

/// Silent mono frames at 44.1 kHz, with no declared length.
pub fn mp3(frames: usize) -> Vec<u8> {
    let mut frame = vec![0xFF, 0xFB, 0x90, 0xC0];
    frame.resize(MP3_FRAME_BYTES, 0);
    frame.repeat(frames)
}

/// As [`mp3`], after a frame that declares their number.
pub fn mp3_with_length(frames: usize) -> Vec<u8> {
    let mut file = mp3(frames + 1);
    let tag = [*b"Xing", 1_u32.to_be_bytes(), (frames as u32).to_be_bytes()];
    file[21..33].copy_from_slice(tag.as_flattened());
    file
}

fn flac_header() -> Vec<u8> {
    let block = (FLAC_BLOCK as u16).to_be_bytes();
    let layout = u64::from(RATE) << 44 | 15 << 36 | tone().len() as u64;
    [&b"fLaC\x80\0\0\x22"[..], &block, &block, &[0; 6], &layout.to_be_bytes(), &[0; 16]].concat()
}

/// Frames of verbatim 16-bit samples.
fn flac_frames() -> Vec<Vec<u8>> {
    let frame = |(number, samples): (usize, &[f32])| {
        let mut frame = vec![0xFF, 0xF8, 0x64, 0x08, number as u8, FLAC_BLOCK as u8 - 1];
        frame.extend([crc(&frame, 8, 0x07) as u8, 0x02]);
        frame.extend(samples.iter().flat_map(|sample| ((sample * 32768.0) as i16).to_be_bytes()));
        frame.extend((crc(&frame, 16, 0x8005) as u16).to_be_bytes());
        frame
    };
    tone().chunks(FLAC_BLOCK).enumerate().map(frame).collect()
}

fn crc(bytes: &[u8], width: u32, polynomial: u32) -> u32 {
    let polynomial = polynomial << (32 - width);
    let shift = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * polynomial);
    bytes.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, shift))
        >> (32 - width)
}
