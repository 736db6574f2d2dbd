//! A canvas as SVG.

use super::canvas::{Canvas, Figure, Ink, Label, Mark, Pixel};
use std::fmt::{Display, Formatter, Result};

pub(super) struct Svg<'a>(pub &'a Canvas);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let [width, height] = self.0.size;
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}""#)?;
        writeln!(f, r#" fill="none" stroke-linecap="round" stroke-linejoin="round" font-family="monospace">"#)?;
        for mark in &self.0.marks {
            match mark {
                Mark::Fill(figure, ink) => writeln!(f, r#"<{figure} {}/>"#, ink.attributes("fill")),
                Mark::Stroke(figure, ink, width) => {
                    writeln!(f, r#"<{figure} {} stroke-width="{width:.1}"/>"#, ink.attributes("stroke"))
                }
                Mark::Text(Label { text, start: [x, y], size, ink }) => {
                    let text = quick_xml::escape::partial_escape(text);
                    let ink = ink.attributes("fill");
                    writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" {ink}>{text}</text>"#)
                }
            }?;
        }
        writeln!(f, "</svg>")
    }
}

impl Ink {
    fn attributes(self, role: &str) -> String {
        let [red, green, blue, opacity] = self.0;
        let color = format!(r##"{role}="#{red:02x}{green:02x}{blue:02x}""##);
        if opacity == 255 { color } else { format!(r#"{color} {role}-opacity="{:.2}""#, f64::from(opacity) / 255.0) }
    }
}

/// The element's name and its geometry.
impl Display for Figure {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (runs, end): (&[Vec<Pixel>], _) = match self {
            Self::Circle([x, y], radius) => return write!(f, r#"circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}""#),
            Self::Polygons(polygons) => (polygons, "Z"),
            Self::Line(points) => (std::slice::from_ref(points), ""),
        };
        f.write_str(r#"path d=""#)?;
        for run in runs {
            for (index, [x, y]) in run.iter().enumerate() {
                write!(f, "{}{x:.1},{y:.1}", if index == 0 { 'M' } else { ' ' })?;
            }
            f.write_str(end)?;
        }
        f.write_str("\"")
    }
}
