//! Materials and their pairs, from their names and keys.

use crate::description::{Description, MaterialKeys, PairTable, SharedKeys};
use crate::setting::{Apply, Located, Map, Text};
use carom::{Material, Pairing};
use carom_io::{Error, Result, quoted, suggestion};
use std::collections::BTreeSet;

/// The tables that say what a body, a part or a tile is made of. Each wins over those after it.
#[derive(Clone, Debug, Default)]
pub(super) struct Makeup<'a> {
    name: Option<&'a str>,
    tables: Vec<&'a MaterialKeys>,
}

impl<'a> Makeup<'a> {
    pub fn named(name: &'a Located<Text>, materials: &'a Map<MaterialKeys>) -> Result<Self> {
        let keys = find(&name.value, materials).map_err(|error| error.at_line(name.line))?;
        Ok(Self { name: Some(&name.value), tables: vec![keys] })
    }

    /// What a body or a part says itself.
    pub fn own(shared: &'a SharedKeys, materials: &'a Map<MaterialKeys>) -> Result<Self> {
        let named = shared.material.as_ref().map(|name| Self::named(name, materials)).transpose();
        let mut own = named.map_err(|error| error.within("material"))?.unwrap_or_default();
        if shared.keys.sets_any() || Apply::<Material>::sets_any(&shared.keys.surface) {
            own.tables.insert(0, &shared.keys);
        }
        Ok(own)
    }

    /// With what this leaves unsaid taken from `outer`.
    pub fn or(&self, outer: &Self) -> Self {
        Self { name: self.name.or(outer.name), tables: [&self.tables[..], &outer.tables].concat() }
    }

    pub fn is_unsaid(&self) -> bool {
        self.tables.is_empty()
    }

    pub fn material(&self) -> Material {
        let blank = self.name.map_or_else(Material::default, Material::named);
        self.tables.iter().rev().fold(blank, |material, keys| keys.surface.apply(keys.apply(material)))
    }

    /// `Material` has no hash, but it prints every one of its values in full.
    pub fn digest(&self) -> u128 {
        carom_io::digest(format!("{:?}", self.material()).as_bytes())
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
    both.map(|both| pair.surface.apply(both)).map_err(|error| error.at_line(pair.materials.line).within("materials"))
}
