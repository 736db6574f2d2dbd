//! The few kinds of mark that a plot is made of, in pixels from the top left.

use carom::{Aabb, Vec3};

pub(super) type Pixel = [f64; 2];

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ink(pub [u8; 4]);

impl Ink {
    pub const PAPER: Self = Self([250, 250, 247, 255]);
    pub const TEXT: Self = Self([32, 34, 40, 255]);
    pub const WHITE: Self = Self([255; 4]);

    /// With this share of its opacity.
    pub fn faded(self, share: f64) -> Self {
        let [red, green, blue, opacity] = self.0;
        Self([red, green, blue, (f64::from(opacity) * share) as u8])
    }

    /// The ink that reads best on this one.
    pub fn contrast(self) -> Self {
        let [red, green, blue, _] = self.0.map(u32::from);
        if 2 * red + 7 * green + blue > 1300 { Self::TEXT } else { Self::WHITE }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Figure {
    Circle(Pixel, f64),
    /// Closed. Where several overlap they must run the same way round.
    Polygons(Vec<Vec<Pixel>>),
    Line(Vec<Pixel>),
}

impl Figure {
    pub fn rectangle([left, top]: Pixel, [right, bottom]: Pixel) -> Self {
        Self::Polygons(vec![vec![[left, top], [right, top], [right, bottom], [left, bottom]]])
    }
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    Fill(Figure, Ink),
    /// With its width. Ends and joins are round.
    Stroke(Figure, Ink, f64),
    Text(Label),
}

#[derive(Clone, Debug)]
pub(super) struct Label {
    pub text: String,
    /// The left end of the baseline.
    pub start: Pixel,
    pub size: f64,
    pub ink: Ink,
}

impl Label {
    /// The width of a letter over the font's size. Monospaced fonts all have about this.
    pub const ADVANCE: f64 = 0.602;
}

#[derive(Clone, Debug)]
pub(super) struct Canvas {
    pub size: [u32; 2],
    pub marks: Vec<Mark>,
}

impl Canvas {
    pub fn new(size: Pixel) -> Self {
        let mut canvas = Self { size: size.map(|side| side.ceil() as u32), marks: Vec::new() };
        canvas.fill(Figure::rectangle([0.0; 2], size.map(f64::ceil)), Ink::PAPER);
        canvas
    }

    pub fn fill(&mut self, figure: Figure, ink: Ink) {
        self.marks.push(Mark::Fill(figure, ink));
    }

    pub fn stroke(&mut self, figure: Figure, ink: Ink, width: f64) {
        self.marks.push(Mark::Stroke(figure, ink, width));
    }

    /// One line whose middle height is at `y`, and of which the share `anchor` is left of `x`.
    pub fn text(&mut self, text: &str, [x, y]: Pixel, anchor: f64, size: f64, ink: Ink) {
        let start = [x - anchor * Label::ADVANCE * size * text.chars().count() as f64, y + 0.36 * size];
        self.marks.push(Mark::Text(Label { text: text.into(), start, size, ink }));
    }
}

/// A window on the world, along y or down z. x is always to the right.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    /// The world's axis that points up the page.
    pub up: usize,
    pub window: Aabb,
    /// Where the window's top left is.
    pub corner: Pixel,
    /// In pixels a metre.
    pub scale: f64,
}

impl View {
    pub fn pixel(&self, point: Vec3) -> Pixel {
        let [across, down] = [point.x - self.window.min.x, self.window.max[self.up] - point[self.up]];
        [self.corner[0] + across * self.scale, self.corner[1] + down * self.scale]
    }

    /// Where the window's bottom right is.
    pub fn far_corner(&self) -> Pixel {
        self.pixel(Vec3::new(self.window.max.x, self.window.min.y, self.window.min.z))
    }

    pub fn rectangle(&self, bounds: &Aabb) -> Figure {
        Figure::rectangle(self.pixel(bounds.min), self.pixel(bounds.max))
    }
}
