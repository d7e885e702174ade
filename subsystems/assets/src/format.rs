//! Tells a file's format from its first bytes.

use crate::error::Fault;

/// The byte order mark that some editors put before UTF-8 text.
const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Values of the layer field in an MPEG frame's header.
const MPEG_LAYER_3: u8 = 0b01;
const MPEG_NO_LAYER: u8 = 0b00;

/// Formats that people try, known only so that the error can name them: offset, magic, name.
const FOREIGN: &[(usize, &[u8], &str)] = &[
    (0, b"FORM", "AIFF"),
    (0, b"RF64", "RF64 WAV"),
    (0, b"RIFX", "big-endian WAV"),
    (0, b"caff", "CAF"),
    (0, b"MThd", "MIDI"),
    (0, b"\x1A\x45\xDF\xA3", "Matroska or WebM"),
    (4, b"ftyp", "MP4 or M4A"),
    (0, b"Kaydara FBX", "FBX"),
    (0, b"BLENDER", "Blender's own format"),
];

pub(crate) enum Format {
    Model(ModelFormat),
    Sound(SoundFormat),
}

#[derive(Clone, Copy)]
pub(crate) enum ModelFormat {
    Glb,
    Gltf,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SoundFormat {
    Wav,
    Flac,
    Ogg,
    Mp3,
}

/// Returns the format, and the content without the byte order mark or ID3 tags before it.
pub(crate) fn identify(file: &[u8]) -> Result<(Format, &[u8]), Fault> {
    if file.is_empty() {
        return Err(Fault::Empty);
    }
    let content = skip_id3v2(file.strip_prefix(BOM).unwrap_or(file))?;
    let format = match content {
        [b'g', b'l', b'T', b'F', ..] => Format::Model(ModelFormat::Glb),
        _ if content.trim_ascii_start().starts_with(b"{") => Format::Model(ModelFormat::Gltf),
        [b'R', b'I', b'F', b'F', ..] if content.get(8..12).is_none_or(|form| form == b"WAVE") => {
            Format::Sound(SoundFormat::Wav)
        }
        [b'f', b'L', b'a', b'C', ..] => Format::Sound(SoundFormat::Flac),
        [b'O', b'g', b'g', b'S', ..] => Format::Sound(SoundFormat::Ogg),
        // UTF-16 text, whose byte order mark looks like an MPEG frame.
        [0xFF, 0xFE, ..] => return Err(Fault::UnknownFormat),
        [_, second, ..] if starts_mpeg_frame(content) => match second >> 1 & 0b11 {
            MPEG_LAYER_3 => Format::Sound(SoundFormat::Mp3),
            MPEG_NO_LAYER => return Err(Fault::Unsupported("the AAC codec".into())),
            _ => return Err(Fault::Unsupported("the MP1 or MP2 codec".into())),
        },
        // Taggers leave padding between the tag and the first frame.
        _ if file.starts_with(b"ID3") => Format::Sound(SoundFormat::Mp3),
        _ => return Err(foreign(content)),
    };
    Ok((format, content))
}

/// Whether `bytes` begin with the eleven set bits that open every MPEG audio frame.
pub(crate) fn starts_mpeg_frame(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xE0..=0xFF, ..])
}

/// The little-endian number at `offset`, if `bytes` reach that far.
pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn skip_id3v2(mut bytes: &[u8]) -> Result<&[u8], Fault> {
    const HEADER: usize = 10;
    const HAS_FOOTER: u8 = 0x10;
    while let Some([b'I', b'D', b'3', _, _, flags, size @ ..]) = bytes.first_chunk::<HEADER>() {
        let body = size.iter().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7F));
        let length = HEADER + body + if flags & HAS_FOOTER == 0 { 0 } else { HEADER };
        let short = || Fault::short("the ID3 tag", bytes.len(), length as u64);
        bytes = bytes.get(length..).ok_or_else(short)?;
    }
    Ok(bytes)
}

fn foreign(content: &[u8]) -> Fault {
    FOREIGN
        .iter()
        .find(|(at, magic, _)| content.get(*at..).is_some_and(|rest| rest.starts_with(magic)))
        .map_or(Fault::UnknownFormat, |&(.., name)| Fault::Unsupported(name.into()))
}
