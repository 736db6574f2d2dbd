//! Materials and their pairs, from their names and keys.

use super::given::Given;
use crate::description::{Description, MaterialKeys, PairTable, SharedKeys};
use crate::setting::{Located, Map, Text};
use carom::{Material, Pairing};
use carom_io::{Error, Result, quoted, suggestion};
use std::collections::BTreeSet;

/// What has been said of a material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stuff<'a> {
    name: Option<&'a str>,
    density: Option<f64>,
    friction: Option<f64>,
    restitution: Option<f64>,
    rolling_friction: Option<f64>,
    spinning_friction: Option<f64>,
}

impl<'a> Stuff<'a> {
    fn of(name: Option<&'a str>, MaterialKeys { density, surface, .. }: &MaterialKeys) -> Self {
        Self {
            name,
            density: density.map(f64::from),
            friction: surface.friction.map(f64::from),
            restitution: surface.restitution.map(f64::from),
            rolling_friction: surface.rolling_friction.map(f64::from),
            spinning_friction: surface.spinning_friction.map(f64::from),
        }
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
        Self {
            name: self.name.or(other.name),
            density: self.density.or(other.density),
            friction: self.friction.or(other.friction),
            restitution: self.restitution.or(other.restitution),
            rolling_friction: self.rolling_friction.or(other.rolling_friction),
            spinning_friction: self.spinning_friction.or(other.spinning_friction),
        }
    }

    pub fn is_unsaid(&self) -> bool {
        *self == Self::default()
    }

    pub fn material(&self) -> Material {
        self.name
            .map_or_else(Material::default, Material::named)
            .given(Material::density, self.density)
            .given(Material::friction, self.friction)
            .given(Material::restitution, self.restitution)
            .given(Material::rolling_friction, self.rolling_friction)
            .given(Material::spinning_friction, self.spinning_friction)
    }

    pub fn digest(&self) -> u128 {
        let numbers = [self.density, self.friction, self.restitution, self.rolling_friction, self.spinning_friction];
        // None can be negative.
        let numbers = numbers.map(|number| number.unwrap_or(-1.0).to_le_bytes());
        carom_io::chain(
            self.name.map_or(0, |name| carom_io::digest(name.as_bytes())),
            carom_io::digest(numbers.as_flattened()),
        )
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

/// The scene's pairs. Two of the same materials are refused, as the later would undo all of the earlier.
pub(super) fn pairings(description: &Description) -> Result<Vec<Pairing>> {
    let (mut pairings, mut seen) = (Vec::new(), BTreeSet::new());
    for (place, pair) in description.pairs.iter().enumerate() {
        let in_pair = |error: Error| error.at_line(pair.line).within(place).within("pairs");
        pairings.push(pairing(pair, description).map_err(in_pair)?);
        if !seen.insert(BTreeSet::from_iter(&pair.materials.value)) {
            return Err(in_pair(Error::input("an earlier pair has the same materials; put their keys together")));
        }
    }
    Ok(pairings)
}

fn pairing(pair: &PairTable, description: &Description) -> Result<Pairing> {
    let of_table = |name: &str| description.table.is_some() && carom::billiards::Table::MATERIALS.contains(&name);
    let known = |name: &str| if of_table(name) { Ok(()) } else { find(name, &description.materials).map(drop) };
    let both = match &pair.materials.value[..] {
        [a, b] => known(a).and(known(b)).map(|()| Pairing::new(&**a, &**b)),
        names => Err(Error::input(format_args!("must be the names of 2 materials, not {}", names.len()))),
    };
    let both = both.map_err(|error| error.at_line(pair.materials.line).within("materials"))?;
    Ok(both
        .given_number(Pairing::friction, pair.surface.friction)
        .given_number(Pairing::restitution, pair.surface.restitution)
        .given_number(Pairing::rolling_friction, pair.surface.rolling_friction)
        .given_number(Pairing::spinning_friction, pair.surface.spinning_friction))
}
