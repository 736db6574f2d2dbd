//! Materials and layers, from their names and keys.

use crate::description::{Description, MaterialKeys, PairTable, SharedKeys, SurfaceKeys};
use crate::error::{quoted, suggestion};
use crate::setting::{Located, Map, Text};
use crate::{Error, Result, limits};
use carom_world::{Material, Pairing};

/// What has been said of a material: density, friction, restitution, rolling friction and spinning friction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stuff<'a> {
    name: Option<&'a str>,
    numbers: [Option<f64>; 5],
}

fn surface_numbers(keys: &SurfaceKeys) -> [Option<f64>; 4] {
    let [friction, rolling, spinning] =
        [keys.friction, keys.rolling_friction, keys.spinning_friction].map(|x| Some(x?.0));
    [friction, keys.restitution.map(|x| x.0), rolling, spinning]
}

/// Gives each number that there is to its setter.
pub(super) fn apply<T, const N: usize>(start: T, numbers: [Option<f64>; N], setters: [fn(T, f64) -> T; N]) -> T {
    let given = numbers.into_iter().zip(setters).filter_map(|(number, set)| Some((number?, set)));
    given.fold(start, |so_far, (number, set)| set(so_far, number))
}

impl<'a> Stuff<'a> {
    fn of(name: Option<&'a str>, keys: &MaterialKeys) -> Self {
        let [friction, restitution, rolling, spinning] = surface_numbers(&keys.surface);
        Self { name, numbers: [keys.density.map(|x| x.0), friction, restitution, rolling, spinning] }
    }

    pub fn named(name: &'a Located<Text>, materials: &Map<MaterialKeys>) -> Result<Self> {
        let keys = find(&name.value, materials).map_err(|error| error.at_line(name.line))?;
        Ok(Self::of(Some(&name.value), keys))
    }

    /// What a body or a part says itself.
    pub fn own(shared: &'a SharedKeys, materials: &Map<MaterialKeys>) -> Result<Self> {
        let named = shared.material.as_ref().map(|name| Self::named(name, materials)).transpose();
        Ok(Self::of(None, &shared.keys).or(named.map_err(|error| error.within("material"))?.unwrap_or_default()))
    }

    /// With what this leaves unsaid taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { name: self.name.or(other.name), numbers: std::array::from_fn(|i| self.numbers[i].or(other.numbers[i])) }
    }

    pub fn is_unsaid(&self) -> bool {
        self.name.is_none() && self.numbers == [None; 5]
    }

    pub fn material(&self) -> Material {
        let setters: [fn(_, _) -> _; 5] = [
            Material::density,
            Material::friction,
            Material::restitution,
            Material::rolling_friction,
            Material::spinning_friction,
        ];
        apply(self.name.map_or_else(Material::default, Material::named), self.numbers, setters)
    }

    pub fn digest(&self) -> u128 {
        let numbers = self.numbers.map(|number| number.unwrap_or(-1.0).to_le_bytes());
        crate::chain(self.name.map_or(0, |name| crate::digest(name.as_bytes())), crate::digest(numbers.as_flattened()))
    }
}

fn find<'a>(name: &str, materials: &'a Map<MaterialKeys>) -> Result<&'a MaterialKeys> {
    materials.get(name).ok_or_else(|| {
        let hint = match materials.len() {
            0 => "name one with a [materials.NAME] table".into(),
            _ => suggestion(name, materials.keys().map(Text::as_str)),
        };
        Error::input(format_args!("there is no material {}; {hint}", quoted(name)))
    })
}

pub(super) fn pairing(pair: &PairTable, description: &Description) -> Result<Pairing> {
    let of_table = |name: &str| description.table.is_some() && carom_billiards::Table::MATERIALS.contains(&name);
    let known = |name: &str| if of_table(name) { Ok(()) } else { find(name, &description.materials).map(drop) };
    let both = match &pair.materials.value[..] {
        [a, b] => known(a).and(known(b)).map(|()| Pairing::new(&**a, &**b)),
        names => Err(Error::input(format_args!("must be the names of 2 materials, not {}", names.len()))),
    };
    let both = both.map_err(|error| error.at_line(pair.materials.line).within("materials"))?;
    let setters: [fn(_, _) -> _; 4] =
        [Pairing::friction, Pairing::restitution, Pairing::rolling_friction, Pairing::spinning_friction];
    Ok(apply(both, surface_numbers(&pair.surface), setters))
}

/// The layers that have been named. "default" has the lowest bit, and the others follow in the order they are met.
#[derive(Debug, Default)]
pub(super) struct Layers {
    names: Vec<Text>,
    /// The bits of those that something is on.
    occupied: u64,
}

impl Layers {
    pub fn named(names: &[String]) -> Self {
        Self { names: names.iter().map(Text::new).collect(), occupied: u64::MAX }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.names.iter().map(Text::to_string)
    }

    /// The bits of the `layers` and of the `mask` that a body or a part gives itself.
    pub fn of(&mut self, shared: &SharedKeys) -> Result<[Option<u64>; 2]> {
        let [layers, mask] = [&shared.layers, &shared.mask].map(|names| names.as_ref().map(|names| self.bits(names)));
        let layers = layers.transpose()?;
        self.occupied |= layers.unwrap_or(0);
        Ok([layers, mask.transpose()?])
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
