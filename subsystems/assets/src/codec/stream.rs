//! Decodes a container's packets one at a time, and holds it to the length that it declares.

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};

use super::span::Span;
use super::{contain_panic, content, fault, mp3, open};
use crate::error::{Fault, malformed};
use crate::format::SoundFormat;
use crate::sound::Sound;

pub(super) struct Stream<'a> {
    format: SoundFormat,
    content: Span<'a>,
    reader: Box<dyn FormatReader + 'a>,
    track: Track,
    /// The size of all the packets read so far.
    packet_bytes: u64,
    piece: Sound,
}

impl<'a> Stream<'a> {
    pub fn open(file: Span<'a>) -> Result<Self, Fault> {
        let (format, content) = content(file)?;
        contain_panic(|| {
            let reader = open(format, content.clone())?;
            let track = Track::open(format, &*reader)?;
            let Track { sample_rate, channels, .. } = track;
            let piece = Sound { sample_rate, channels, samples: Vec::new() };
            Ok(Self { format, content, reader, track, packet_bytes: 0, piece })
        })
    }

    pub fn declared_samples(&self) -> u64 {
        self.track.least_frames.saturating_mul(self.track.channels.into())
    }

    /// The last packet's samples, and none before the first.
    pub fn piece(&self) -> &Sound {
        &self.piece
    }

    /// The next packet's samples, of which there may be none, or `None` at the end of a whole file.
    pub fn next_piece(&mut self) -> Result<Option<&Sound>, Fault> {
        self.piece.samples.clear();
        if contain_panic(|| self.decode_packet())? {
            return Ok(Some(&self.piece));
        }
        self.check_whole().map(|()| None)
    }

    /// Returns false at the end.
    fn decode_packet(&mut self) -> Result<bool, Fault> {
        let packet = match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track.id => packet,
            Ok(other) => return Ok(other.is_some()),
            // A chained Ogg file has begun its next stream.
            Err(Error::ResetRequired) => {
                self.track = Track::open(self.format, &*self.reader)?;
                return Ok(true);
            }
            Err(error) => return Err(fault(error)),
        };
        self.packet_bytes += packet.data.len() as u64;
        let decoded = match self.track.decoder.decode(&packet) {
            Ok(decoded) => decoded,
            // MP3 has no container, so stray bytes between frames can pass for a frame.
            Err(Error::DecodeError(_)) if self.format == SoundFormat::Mp3 => return Ok(true),
            Err(error) => return Err(fault(error)),
        };
        let Sound { sample_rate, channels, samples } = &mut self.piece;
        if decoded.spec().rate() != *sample_rate || decoded.num_planes() != usize::from(*channels) {
            return Err(Fault::Unsupported("a change of sample rate or channel count".into()));
        }

        samples.resize(decoded.samples_interleaved(), 0.0);
        decoded.copy_to_slice_interleaved(&mut samples[..]);
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err(malformed!("a sample is not finite"));
        }
        self.track.frames += decoded.frames() as u64;
        Ok(true)
    }

    fn check_whole(&self) -> Result<(), Fault> {
        let (Track { frames, least_frames, .. }, is_mp3) =
            (&self.track, self.format == SoundFormat::Mp3);
        if is_mp3 {
            mp3::check_last_frame(&self.content, self.packet_bytes)?;
        }
        if frames < least_frames {
            let shortfall = format!("only {frames} of its {least_frames} frames are intact");
            return Err(Fault::Truncated(shortfall));
        }
        if is_mp3 && *frames == 0 {
            return Err(malformed!("it holds no MP3 frame that decodes"));
        }
        Ok(())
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
