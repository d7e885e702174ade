//! Decodes a container's packets one at a time, and holds it to the length that it declares.

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};

use super::{fault, mp3};
use crate::error::{Fault, malformed};
use crate::format::SoundFormat;
use crate::limits::SOUND_SAMPLES;
use crate::sound::Sound;

#[derive(PartialEq)]
pub(super) enum Progress {
    More,
    Done,
}

pub(super) struct Stream<'a> {
    format: SoundFormat,
    reader: Box<dyn FormatReader + 'a>,
    track: Track,
    packet_bytes: usize,
    sound: Sound,
}

impl<'a> Stream<'a> {
    pub fn new(format: SoundFormat, reader: Box<dyn FormatReader + 'a>) -> Result<Self, Fault> {
        let track = Track::open(format, &*reader)?;
        let Track { sample_rate, channels, .. } = track;
        let sound = Sound { sample_rate, channels, samples: Vec::new() };
        Ok(Self { format, reader, track, packet_bytes: 0, sound })
    }

    pub fn decode_packet(&mut self) -> Result<Progress, Fault> {
        let packet = match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track.id => packet,
            Ok(Some(_)) => return Ok(Progress::More),
            Ok(None) => return Ok(Progress::Done),
            // A chained Ogg file has begun its next stream.
            Err(Error::ResetRequired) => {
                self.track = Track::open(self.format, &*self.reader)?;
                return Ok(Progress::More);
            }
            Err(error) => return Err(fault(error)),
        };
        self.packet_bytes += packet.data.len();
        let decoded = match self.track.decoder.decode(&packet) {
            Ok(decoded) => decoded,
            // MP3 has no container, so stray bytes between frames can pass for a frame.
            Err(Error::DecodeError(_)) if self.format == SoundFormat::Mp3 => {
                return Ok(Progress::More);
            }
            Err(error) => return Err(fault(error)),
        };
        let Sound { sample_rate, channels, samples } = &mut self.sound;
        if decoded.spec().rate() != *sample_rate || decoded.num_planes() != usize::from(*channels) {
            return Err(Fault::Unsupported("a change of sample rate or channel count".into()));
        }

        let start = samples.len();
        let end = start + decoded.samples_interleaved();
        SOUND_SAMPLES.check(end as u64)?;
        samples.resize(end, 0.0);
        decoded.copy_to_slice_interleaved(&mut samples[start..]);
        if !samples[start..].iter().all(|sample| sample.is_finite()) {
            return Err(malformed!("a sample is not finite"));
        }
        self.track.frames += decoded.frames() as u64;
        Ok(Progress::More)
    }

    /// The size of all the packets read so far.
    pub fn packet_bytes(&self) -> usize {
        self.packet_bytes
    }

    pub fn finish(mut self) -> Result<Sound, Fault> {
        let Track { frames, least_frames, .. } = self.track;
        if frames < least_frames {
            let shortfall = format!("only {frames} of its {least_frames} frames are intact");
            return Err(Fault::Truncated(shortfall));
        }
        if self.sound.samples.is_empty() && self.format == SoundFormat::Mp3 {
            return Err(malformed!("it holds no MP3 frame that decodes"));
        }
        self.sound.samples.shrink_to_fit();
        Ok(self.sound)
    }
}

/// The track that is being decoded.
struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    sample_rate: u32,
    channels: u16,
    /// How many frames a whole file has, as far as its header tells.
    least_frames: u64,
    frames: u64,
}

impl Track {
    fn open(format: SoundFormat, reader: &dyn FormatReader) -> Result<Self, Fault> {
        let (track, codec) = reader
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)))
            .ok_or_else(|| malformed!("it has no audio track"))?;
        let sample_rate = codec.sample_rate.unwrap_or(0);
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count() as u16);
        if sample_rate == 0 || channels == 0 {
            return Err(malformed!("its sample rate or channel count is zero"));
        }
        let declared = track.num_frames.unwrap_or(0);
        SOUND_SAMPLES.check(declared.saturating_mul(channels.into()))?;
        let least_frames = match (format, track.delay) {
            (SoundFormat::Mp3, None) => declared.saturating_sub(mp3::COUNT_SLACK),
            _ => declared,
        };
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())
            .map_err(fault)?;
        Ok(Self { id: track.id, decoder, sample_rate, channels, least_frames, frames: 0 })
    }
}
