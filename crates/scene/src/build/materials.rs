//! Materials and their pairs, from their names and keys.

use crate::description::{Description, MaterialKeys, PairTable, SharedKeys};
use crate::setting::{Apply, Located, Map, Text};
use carom::billiards::Table;
use carom::{Material, Pairing};
use carom_io::{Error, Result, quoted, suggestion};
use std::collections::BTreeSet;

/// The materials that have names: the scene's own, and those of its billiard table.
pub(super) struct Materials<'a> {
    own: &'a Map<MaterialKeys>,
    table: Option<Table>,
}

impl<'a> Materials<'a> {
    pub fn of(description: &'a Description) -> Self {
        Self { own: &description.materials, table: description.table.as_ref().map(super::billiards::table) }
    }

    fn find(&self, name: &'a str) -> Result<Makeup<'a>> {
        let (tables, base) = (Vec::from_iter(self.own.get(name)), self.table.and_then(|table| table.material(name)));
        if !tables.is_empty() || base.is_some() {
            return Ok(Makeup { name: Some(name), tables, base });
        }
        let of_table = Table::MATERIALS.iter().copied().filter(|_| self.table.is_some());
        let hint = match Vec::from_iter(self.own.keys().map(Text::as_str).chain(of_table)) {
            _ if Table::MATERIALS.contains(&name) => "it needs a [table]".into(),
            known if known.is_empty() => "name one with a [materials.NAME] table".into(),
            known => suggestion(name, known),
        };
        Err(Error::input(format_args!("there is no material {}; {hint}", quoted(name))))
    }
}

/// The tables that say what a body, a part or a tile is made of. Each wins over those after it.
#[derive(Clone, Debug, Default)]
pub(super) struct Makeup<'a> {
    name: Option<&'a str>,
    tables: Vec<&'a MaterialKeys>,
    /// The billiard table's material that they change, if they name one.
    base: Option<Material>,
}

impl<'a> Makeup<'a> {
    pub fn named(name: &'a Located<Text>, materials: &Materials<'a>) -> Result<Self> {
        materials.find(&name.value).map_err(|error| error.at_line(name.line))
    }

    /// What a body or a part says itself.
    pub fn own(shared: &'a SharedKeys, materials: &Materials<'a>) -> Result<Self> {
        let named = shared.material.as_ref().map(|name| Self::named(name, materials)).transpose();
        let mut own = named.map_err(|error| error.within("material"))?.unwrap_or_default();
        if shared.keys.sets_any() || Apply::<Material>::sets_any(&shared.keys.surface) {
            own.tables.insert(0, &shared.keys);
        }
        Ok(own)
    }

    /// With what this leaves unsaid taken from `outer`.
    pub fn or(&self, outer: &Self) -> Self {
        if self.base.is_some() {
            return self.clone();
        }
        let base = outer.base.clone().filter(|_| self.name.is_none());
        Self { name: self.name.or(outer.name), tables: [&self.tables[..], &outer.tables].concat(), base }
    }

    pub fn is_unsaid(&self) -> bool {
        self.tables.is_empty() && self.base.is_none()
    }

    pub fn material(&self) -> Material {
        let blank = self.base.clone().unwrap_or_else(|| self.name.map_or_else(Material::default, Material::named));
        self.tables.iter().rev().fold(blank, |material, keys| keys.surface.apply(keys.apply(material)))
    }

    /// `Material` has no hash, but it prints every one of its values in full.
    pub fn digest(&self) -> u128 {
        carom_io::digest(format!("{:?}", self.material()).as_bytes())
    }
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
    let known = |name| Materials::of(description).find(name).map(drop);
    let both = match &pair.materials.value[..] {
        [a, b] => known(a).and(known(b)).map(|()| Pairing::new(&**a, &**b)),
        names => Err(Error::input(format_args!("must be the names of 2 materials, not {}", names.len()))),
    };
    both.map(|both| pair.surface.apply(both)).map_err(|error| error.at_line(pair.materials.line).within("materials"))
}
