//! A canvas as PNG.

use super::canvas::{Canvas, Figure, Ink, Label, Mark, Pixel};
use ab_glyph::{Font, FontRef, OutlineCurve};
use carom_io::{Error, Result};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

/// The file's pixels along each of the canvas's.
const DENSITY: f32 = 1.5;

pub(super) fn encode(canvas: &Canvas) -> Result<Vec<u8>> {
    let [width, height] = canvas.size.map(|side| (side as f32 * DENSITY) as u32);
    let mut pixels = Pixmap::new(width, height).ok_or_else(|| Error::failure("the plot has no area"))?;
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).map_err(Error::failure)?;
    let transform = Transform::from_scale(DENSITY, DENSITY);
    for mark in &canvas.marks {
        let (path, Ink([red, green, blue, opacity]), width) = match *mark {
            Mark::Fill(ref figure, ink) => (path(figure), ink, None),
            Mark::Stroke(ref figure, ink, width) => (path(figure), ink, Some(width as f32)),
            Mark::Text(ref label) => (letters(label, &font), label.ink, None),
        };
        let (Some(path), mut paint) = (path, Paint::default()) else { continue };
        paint.set_color_rgba8(red, green, blue, opacity);
        match width {
            Some(width) => {
                let stroke =
                    Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
                pixels.stroke_path(&path, &paint, &stroke, transform, None);
            }
            None => pixels.fill_path(&path, &paint, FillRule::Winding, transform, None),
        }
    }

    // The paper is opaque, so premultiplied colours are the colours.
    let rgb: Vec<u8> = pixels.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb)).map_err(Error::failure)?;
    Ok(bytes)
}

fn path(figure: &Figure) -> Option<Path> {
    let mut builder = PathBuilder::new();
    let mut trace = |points: &[Pixel], is_closed: bool| {
        for (index, [x, y]) in points.iter().map(|point| point.map(|it| it as f32)).enumerate() {
            if index == 0 { builder.move_to(x, y) } else { builder.line_to(x, y) }
        }
        if is_closed {
            builder.close();
        }
    };
    match *figure {
        Figure::Circle([x, y], radius) => return PathBuilder::from_circle(x as f32, y as f32, radius as f32),
        Figure::Polygons(ref polygons) => polygons.iter().for_each(|polygon| trace(polygon, true)),
        Figure::Line(ref points) => trace(points, false),
    }
    builder.finish()
}

/// The outlines of a label's letters.
fn letters(label: &Label, font: &FontRef) -> Option<Path> {
    let (mut builder, scale) = (PathBuilder::new(), label.size as f32 / font.units_per_em()?);
    for (place, letter) in label.text.chars().enumerate() {
        let [left, baseline] = [label.start[0] + place as f64 * Label::ADVANCE * label.size, label.start[1]];
        let placed = |point: ab_glyph::Point| (left as f32 + point.x * scale, baseline as f32 - point.y * scale);
        let mut pen = None;
        for curve in font.outline(font.glyph_id(letter)).into_iter().flat_map(|outline| outline.curves) {
            let [from, near, far, to] = match curve {
                OutlineCurve::Line(from, to) => [from, from, to, to].map(placed),
                OutlineCurve::Cubic(from, near, far, to) => [from, near, far, to].map(placed),
                OutlineCurve::Quad(from, control, to) => {
                    let [from, control, to] = [from, control, to].map(placed);
                    let pulled = |end: (f32, f32)| ((end.0 + 2.0 * control.0) / 3.0, (end.1 + 2.0 * control.1) / 3.0);
                    [from, pulled(from), pulled(to), to]
                }
            };
            if pen.replace(to) != Some(from) {
                builder.move_to(from.0, from.1);
            }
            builder.cubic_to(near.0, near.1, far.0, far.1, to.0, to.1);
        }
    }
    builder.finish()
}
