//! Decodes PNG and JPEG images to RGBA.

use std::io::{self, BufRead, Cursor, ErrorKind, Read, Seek, SeekFrom};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::error::{Fault, malformed};
use crate::limits::{Budget, IMAGE_SIDE};
use crate::material::Image;

/// `number` names the image in an error.
pub(super) fn decode(number: usize, bytes: &[u8], budget: &mut Budget) -> Result<Image, Fault> {
    let truncated = || Fault::Truncated(format!("image {number} ends early"));
    let fault = |error| match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => truncated(),
        error => malformed!("image {number}: {}", error.to_string().replace('\n', " ").trim_end()),
    };
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(bytes) => return Err(truncated()),
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        Ok(other) => {
            return Err(Fault::Unsupported(format!("image {number}'s format, {other:?},")));
        }
        Err(_) => return Err(malformed!("image {number} is neither PNG nor JPEG")),
    };

    let reader = ImageReader::with_format(Sliced(Cursor::new(bytes)), format);
    let decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    IMAGE_SIDE.check(width.max(height).into())?;
    let pixel_bytes = usize::from(decoder.color_type().bytes_per_pixel()).max(4);
    budget.spend((width as usize * height as usize).saturating_mul(pixel_bytes))?;
    if width == 0 || height == 0 {
        return Err(malformed!("image {number} has no pixels"));
    }
    let pixels = DynamicImage::from_decoder(decoder).map_err(fault)?.into_rgba8().into_raw();
    Ok(Image { width, height, pixels })
}

/// Whether an end marker follows the last scan. The decoder would fill a cut image with grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: &[u8] = &[0xFF, 0xDA];
    const END_OF_IMAGE: &[u8] = &[0xFF, 0xD9];
    bytes.windows(2).rfind(|&pair| pair == START_OF_SCAN || pair == END_OF_IMAGE)
        == Some(END_OF_IMAGE)
}

/// Gives a decoder its input in slices, with a checkpoint before each. The PNG decoder works as it
/// reads, so it then gives way to the frame and stops soon after it is cancelled.
struct Sliced<'a>(Cursor<&'a [u8]>);

impl BufRead for Sliced<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        /// Some tens of microseconds of work, for a typical texture.
        const SLICE: usize = 4096;
        tactus_jobs::checkpoint();
        if tactus_jobs::is_cancelled() {
            return Err(io::Error::other("its load was cancelled"));
        }
        self.0.fill_buf().map(|rest| &rest[..rest.len().min(SLICE)])
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}

impl Read for Sliced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Sliced<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
