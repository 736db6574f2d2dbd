//! Layers, from their names to their bits.

use crate::description::SharedKeys;
use crate::setting::Text;
use carom_io::{Result, limits, quoted};

/// The layers that have been named. "default" has the lowest bit, and the others follow in the order they are met.
#[derive(Debug, Default)]
pub(super) struct Layers {
    names: Vec<Text>,
    /// The bits of those that something is on.
    occupied: u64,
}

/// The bits of the `layers` and of the `mask` that a body or a part gives itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filter {
    layers: Option<u64>,
    mask: Option<u64>,
}

impl Filter {
    /// Hands those that are given to a builder's two setters.
    pub fn apply<B>(self, mut builder: B, set_layers: fn(B, u64) -> B, set_mask: fn(B, u64) -> B) -> B {
        if let Some(layers) = self.layers {
            builder = set_layers(builder, layers);
        }
        if let Some(mask) = self.mask {
            builder = set_mask(builder, mask);
        }
        builder
    }

    pub fn digest(self) -> u128 {
        u128::from(self.layers.unwrap_or(0)) << 64 | u128::from(self.mask.unwrap_or(0))
    }
}

impl Layers {
    pub fn named(names: &[String]) -> Self {
        Self { names: names.iter().map(Text::new).collect(), occupied: u64::MAX }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.names.iter().map(Text::to_string)
    }

    pub fn of(&mut self, shared: &SharedKeys) -> Result<Filter> {
        let [layers, mask] = [&shared.layers, &shared.mask].map(|names| names.as_ref().map(|names| self.bits(names)));
        let layers = layers.transpose()?;
        self.occupied |= layers.unwrap_or(0);
        Ok(Filter { layers, mask: mask.transpose()? })
    }

    fn bits(&mut self, names: &[Text]) -> Result<u64> {
        names.iter().try_fold(0, |bits, name| Ok(bits | 1 << self.place(name)?))
    }

    fn place(&mut self, name: &Text) -> Result<usize> {
        if name == "default" {
            return Ok(0);
        }
        let place = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.clone());
            self.names.len() - 1
        });
        limits::LAYERS.check(1 + self.names.len()).map(|()| 1 + place)
    }

    /// A layer that is only ever in masks is likely misspelt.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unused = self.names.iter().zip(1..).filter(|&(_, place)| self.occupied >> place & 1 == 0);
        unused.map(|(name, _)| format!("a mask has the layer {}, which nothing is on", quoted(name)))
    }
}
