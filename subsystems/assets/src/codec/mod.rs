//! Turns the bytes of a sound file into samples, all at once or piece by piece.
//!
//! symphonia splits the stream into packets and decodes them. The file for each container adds
//! what it leaves out: telling a truncated file from a streamed one, and naming a foreign codec.

mod mp3;
mod ogg;
mod pages;
mod reader;
mod span;
mod stream;
mod vorbis;
mod wav;

use std::io::{Cursor, ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::{FlacReader, MpaReader, OggReader, WavReader};
use tactus_jobs::pause;

pub use self::reader::SoundReader;
use self::span::Span;
use self::stream::Stream;
use crate::error::{Fault, malformed};
use crate::format::{Format, SoundFormat, identify};
use crate::limits::SOUND_SAMPLES;
use crate::sound::Sound;

/// More than any format needs to be told apart, and than most files have in leading tags.
const HEAD_BYTES: u64 = 4096;

/// Decodes a whole file, with a [`pause`] at each packet. It awaits nothing else.
pub(crate) async fn decode(file: &[u8]) -> Result<Sound, Fault> {
    let mut stream = Stream::open(Span::whole(Arc::new(file), file.len() as u64))?;
    SOUND_SAMPLES.check(stream.declared_samples())?;
    let mut sound = stream.piece().clone();
    while let Some(piece) = stream.next_piece()? {
        SOUND_SAMPLES.check((sound.samples.len() + piece.samples.len()) as u64)?;
        sound.samples.extend(&piece.samples);
        pause().await;
    }
    sound.samples.shrink_to_fit();
    Ok(sound)
}

/// Returns the format, and the file without the tags at its ends.
fn content(file: Span) -> Result<(SoundFormat, Span), Fault> {
    let mut length = HEAD_BYTES;
    loop {
        let head = file.peek(0, length)?;
        let has_more = head.len() as u64 == length;
        match identify(&head) {
            // The leading tags run past the head, or so nearly that what follows them is unclear.
            Err(Fault::Truncated(_)) if has_more => {}
            Ok((_, rest)) if has_more && (rest.len() as u64) < HEAD_BYTES / 2 => {}
            Err(fault) => return Err(fault),
            Ok((Format::Sound(format), rest)) => {
                let content = file.part((head.len() - rest.len()) as u64..file.len());
                let is_mp3 = format == SoundFormat::Mp3;
                return Ok((
                    format,
                    if is_mp3 { mp3::without_end_tags(content)? } else { content },
                ));
            }
            Ok(_) => return Err(Fault::ModelAsSound),
        }
        length *= 2;
    }
}

fn open<'a>(format: SoundFormat, content: Span<'a>) -> Result<Box<dyn FormatReader + 'a>, Fault> {
    fn source<'a>(source: impl MediaSource + 'a) -> MediaSourceStream<'a> {
        MediaSourceStream::new(Box::new(source), Default::default())
    }
    let options = FormatOptions::default();
    Ok(match format {
        SoundFormat::Wav => {
            let (header, data) = wav::normalise(&content)?;
            let file = ReadOnlySource::new(Cursor::new(header).chain(data));
            Box::new(WavReader::try_new(source(file), options).map_err(fault)?)
        }
        SoundFormat::Flac => {
            Box::new(FlacReader::try_new(source(content), options).map_err(fault)?)
        }
        SoundFormat::Ogg => {
            ogg::check_headers(&content)?;
            Box::new(OggReader::try_new(source(content), options).map_err(fault)?)
        }
        // If it could seek, the reader would guess a length from the bit rate and stop there.
        SoundFormat::Mp3 => Box::new(
            MpaReader::try_new(source(ReadOnlySource::new(content)), options).map_err(fault)?,
        ),
    })
}

fn fault(error: Error) -> Fault {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Fault::Truncated("the file ends before its stream does".into())
        }
        Error::Unsupported(feature) => Fault::Unsupported(format!("its encoding ({feature})")),
        Error::DecodeError(flaw) => malformed!("{flaw}"),
        error => malformed!("{error}"),
    }
}

/// Keeps a decoder's panic on hostile input from hiding which file caused it.
fn contain_panic<T>(step: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // An error ends the load, so state that the panic left half-changed is never seen.
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(malformed!("the decoder failed")))
}
