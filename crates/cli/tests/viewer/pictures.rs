//! Finding things in a picture by their colour.

pub type Rgb = [u8; 3];

pub fn is_red([red, green, blue]: Rgb) -> bool {
    red > 60 && green.max(blue) < red / 2
}

pub fn is_blue([red, green, blue]: Rgb) -> bool {
    blue > 60 && red.max(green) < blue / 3
}

pub fn is_green([red, green, blue]: Rgb) -> bool {
    green > 100 && green.saturating_sub(30) > red.max(blue)
}

pub fn is_yellow([red, green, blue]: Rgb) -> bool {
    red > 230 && green > 190 && blue < 110
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<Rgb>,
}

impl Picture {
    pub fn count(&self, wanted: fn(Rgb) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| wanted(pixel)).count()
    }

    /// The left, top, right and bottom edges of the pixels that are wanted.
    pub fn extent(&self, wanted: fn(Rgb) -> bool) -> [f64; 4] {
        let found = self.pixels.iter().enumerate().filter(|&(_, &pixel)| wanted(pixel));
        let places = found.map(|(index, _)| [(index % self.width) as f64, (index / self.width) as f64]);
        places.fold([f64::NAN; 4], |[left, top, right, bottom], [x, y]| {
            [left.min(x), top.min(y), right.max(x + 1.0), bottom.max(y + 1.0)]
        })
    }

    pub fn changes_from(&self, other: &Picture) -> usize {
        self.pixels.iter().zip(&other.pixels).filter(|(a, b)| a != b).count()
    }
}
