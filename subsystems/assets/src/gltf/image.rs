//! Decodes PNG and JPEG images to RGBA.

use std::io::{Cursor, ErrorKind};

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

    let reader = ImageReader::with_format(Cursor::new(bytes), format);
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
