//! Animated GIFs that stay small: one palette for the whole, and in each frame only the pixels that changed.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use std::collections::HashMap;
use std::io::Write;

/// The last index of the palette stands for "as in the frame before".
const UNCHANGED: u8 = 255;

pub struct Movie<W: Write> {
    encoder: Encoder<W>,
    size: [u16; 2],
    palette: Vec<[u8; 3]>,
    nearest: HashMap<[u8; 3], u8>,
    shown: Vec<u8>,
}

impl<W: Write> Movie<W> {
    /// The palette suits `samples`, which are RGB pixels from a few of the frames.
    pub fn new(output: W, size: [u16; 2], samples: &[u8]) -> Result<Self, EncodingError> {
        let palette = palette(samples);
        let mut encoder = Encoder::new(output, size[0], size[1], palette.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        let shown = vec![UNCHANGED; usize::from(size[0]) * usize::from(size[1])];
        Ok(Self { encoder, size, palette, nearest: HashMap::new(), shown })
    }

    /// Adds a frame of RGB pixels, which is shown for `delay` hundredths of a second.
    pub fn add(&mut self, pixels: &[u8], delay: u16) -> Result<(), EncodingError> {
        let change = |(color, shown): (&[u8; 3], &mut u8)| {
            let index = *self.nearest.entry(*color).or_insert_with(|| nearest(&self.palette, *color));
            if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
        };
        let buffer = pixels.as_chunks().0.iter().zip(&mut self.shown).map(change).collect();
        let ([width, height], transparent) = (self.size, Some(UNCHANGED));
        let frame =
            Frame { width, height, delay, transparent, buffer, dispose: DisposalMethod::Keep, ..Frame::default() };
        self.encoder.write_frame(&frame)
    }

    pub fn finish(self) -> Result<W, EncodingError> {
        self.encoder.into_inner()
    }
}

/// A colour counts by the square root of its area, or a wide floor would leave no entries for a small ball.
fn palette(samples: &[u8]) -> Vec<[u8; 3]> {
    let mut sorted = samples.as_chunks::<3>().0.to_vec();
    sorted.sort_unstable();
    let weighed = sorted.chunk_by(|a, b| a == b).flat_map(|same| std::iter::repeat_n(same[0], same.len().isqrt()));
    let colors: Vec<_> = weighed.map(|[red, green, blue]| [red, green, blue, u8::MAX]).collect();
    // The quantiser learns from one pass, so a short list is repeated until it is long enough to learn from.
    let lesson: Vec<_> = colors.iter().cycle().take(colors.len().max(100_000)).copied().collect();
    let mut palette = NeuQuant::new(1, usize::from(UNCHANGED), lesson.as_flattened()).color_map_rgb();
    palette.extend([0; 3]);
    palette.as_chunks().0.to_vec()
}

fn nearest(palette: &[[u8; 3]], color: [u8; 3]) -> u8 {
    let error = |entry: [u8; 3]| (0..3).map(|i| u32::from(entry[i].abs_diff(color[i])).pow(2)).sum::<u32>();
    (0..UNCHANGED).min_by_key(|&index| error(palette[usize::from(index)])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoded_frames_show_a_moving_dot_in_its_colour() {
        let frame = |dot: usize| (0..64 * 48).flat_map(move |i| if i == dot { [250, 30, 20] } else { [20, 60, 90] });
        let frames: Vec<Vec<u8>> = [5, 700, 700, 3000].map(|dot| frame(dot).collect()).into();
        let mut movie = Movie::new(Vec::new(), [64, 48], &frames[0]).unwrap();
        frames.iter().for_each(|pixels| movie.add(pixels, 4).unwrap());
        let bytes = movie.finish().unwrap();

        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let (mut decoder, mut canvas) = (options.read_info(&bytes[..]).unwrap(), vec![[0; 3]; 64 * 48]);
        for expected in &frames {
            let decoded = decoder.read_next_frame().unwrap().unwrap();
            for (shown, &[red, green, blue, opacity]) in canvas.iter_mut().zip(decoded.buffer.as_chunks().0) {
                *shown = if opacity > 0 { [red, green, blue] } else { *shown };
            }
            assert!(canvas.as_flattened().iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 4));
        }
        assert!(decoder.read_next_frame().unwrap().is_none());
    }
}
