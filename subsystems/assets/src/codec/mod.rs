//! Turns the bytes of a sound file into a [`Sound`]. Nothing here reads a file.
//!
//! symphonia splits the stream into packets and decodes them. The file for each container adds
//! what it leaves out: telling a truncated file from a streamed one, and naming a foreign codec.

mod mp3;
mod ogg;
mod stream;
mod wav;

use std::io::{Cursor, ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::{FlacReader, MpaReader, OggReader, WavReader};
use tactus_jobs::pause;

use self::stream::{Progress, Stream};
use crate::error::{Fault, malformed};
use crate::format::SoundFormat;
use crate::sound::Sound;

pub(crate) async fn decode(format: SoundFormat, content: &[u8]) -> Result<Sound, Fault> {
    let content = if format == SoundFormat::Mp3 { mp3::without_end_tags(content) } else { content };
    let mut stream = contain_panic(|| Stream::new(format, open(format, content)?))?;
    while contain_panic(|| stream.decode_packet())? == Progress::More {
        pause().await;
    }
    if format == SoundFormat::Mp3 {
        mp3::check_last_frame(content, stream.packet_bytes())?;
    }
    stream.finish()
}

fn open(format: SoundFormat, content: &[u8]) -> Result<Box<dyn FormatReader + '_>, Fault> {
    fn source<'a>(source: impl MediaSource + 'a) -> MediaSourceStream<'a> {
        MediaSourceStream::new(Box::new(source), Default::default())
    }
    let options = FormatOptions::default();
    Ok(match format {
        SoundFormat::Wav => {
            let (header, data) = wav::normalise(content)?;
            let file = ReadOnlySource::new(Cursor::new(header).chain(data));
            Box::new(WavReader::try_new(source(file), options).map_err(fault)?)
        }
        SoundFormat::Flac => {
            Box::new(FlacReader::try_new(source(Cursor::new(content)), options).map_err(fault)?)
        }
        SoundFormat::Ogg => {
            ogg::check_codec(content)?;
            Box::new(OggReader::try_new(source(Cursor::new(content)), options).map_err(fault)?)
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
