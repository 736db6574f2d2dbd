//! Settings made of other settings.

use super::table::repeated;
use super::{Data, Schema, Setting, Sort, Step, Text, Value};
use carom_io::{Error, Result, memory, quoted, refuse, suggestion};
use serde_json::json;
use std::collections::BTreeMap;

impl<T: Setting> Setting for Option<T> {
    fn blank() -> Self {
        None
    }

    fn schema() -> Schema {
        T::schema()
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        self.insert(T::blank()).assign(value)
    }

    fn sort(&self) -> Sort {
        T::blank().sort()
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.get_or_insert_with(T::blank).child(step)
    }
}

const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// A vector, whose components a key names as `x`, `y`, `z` and `w`.
impl<T: Setting, const N: usize> Setting for [T; N] {
    fn blank() -> Self {
        std::array::from_fn(|_| T::blank())
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema(), "minItems": N, "maxItems": N })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let items = value.list().ok().filter(|items| items.len() == N);
        let items = items.ok_or_else(|| value.mismatch(&format!("{N} numbers, [{}]", AXES[..N].join(", "))))?;
        let mut components = self.iter_mut().zip(items.iter()).zip(AXES);
        components.try_for_each(|((slot, item), axis)| slot.assign(item).map_err(|error| error.within(axis)))
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        let named = AXES[..N].iter().position(|axis| step.name.eq_ignore_ascii_case(axis));
        match named.or_else(|| step.name.parse().ok()).and_then(|axis| self.get_mut(axis)) {
            Some(component) => Ok(component),
            None => refuse!("there is no component {}; choose from {}", quoted(&step.name), AXES[..N].join(", ")),
        }
    }
}

/// What can be in a list. A key finds an item by its name, or by its place from 0 if it has none.
pub(crate) trait Item: Setting + Sized {
    fn name(&self) -> Option<&str> {
        None
    }

    /// What a key calls the one at this place, if it was given no name.
    fn label(place: usize) -> Text {
        place.to_string().into()
    }

    /// Called once it is read, with its place in the list.
    fn placed(&mut self, _place: usize) {}

    /// The item to add when a key names one that isn't in the list, if that is allowed.
    fn implied(_name: &str) -> Option<Self> {
        None
    }
}

impl Item for Text {}
impl<T: Setting, const N: usize> Item for [T; N] {}

impl<T: Item> Setting for Vec<T> {
    fn blank() -> Self {
        Vec::new()
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema() })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        if matches!(value.data, Data::Table(_)) {
            refuse!("must be a list, not a table; in TOML, each of its tables begins with double brackets, [[...]]");
        }
        let items = value.list()?;
        // An item may hold half as much again elsewhere, as a body does its shape.
        memory::check(items.len(), size_of::<T>() * 3 / 2, format_args!("for a list of {}", items.len()))?;
        *self = Vec::with_capacity(items.len());
        for (place, item) in items.iter().enumerate() {
            let name = || item.get("name").and_then(|name| name.text().ok()).filter(|name| name.len() <= 60);
            let label = || name().map_or_else(|| T::label(place), Text::new);
            let mut read = T::read(item).map_err(|error| error.within(label()))?;
            read.placed(place);
            self.push(read);
        }
        Ok(())
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        let unnamed = || name.parse().ok().filter(|&place| self.get(place).is_some_and(|it: &T| it.name().is_none()));
        let only_alike = || {
            let mut alike =
                (0..self.len()).filter(|&at| self[at].name().is_some_and(|it| it.eq_ignore_ascii_case(name)));
            alike.next().filter(|_| alike.next().is_none())
        };
        self.iter().position(|item| item.name() == Some(name)).or_else(unnamed).or_else(only_alike)
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        let is_meant = |item: &T| item.name().is_none_or(|name| name.eq_ignore_ascii_case(&step.name));
        let still_there = |&place: &usize| self.get(place).is_some_and(is_meant);
        if let Some(place) = step.place.filter(still_there).or_else(|| self.place_of(&step.name)) {
            return Ok(&mut self[place]);
        }
        let Some(item) = T::implied(&step.name) else {
            let label = |(place, item): (usize, &T)| item.name().map_or_else(|| place.to_string(), str::to_owned);
            let known: Vec<String> = self.iter().enumerate().map(label).collect();
            return Err(missing(&step.name, known.iter().map(String::as_str)));
        };
        Ok(self.push_mut(item))
    }
}

fn missing<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    Error::input(format_args!("there is no {}; {}", quoted(name), suggestion(name, known)))
}

/// A table whose keys are the user's own.
pub(crate) type Map<T> = BTreeMap<Text, T>;

impl<T: Setting> Setting for Map<T> {
    fn blank() -> Self {
        Self::new()
    }

    fn schema() -> Schema {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        self.clear();
        for (key, entry) in value.entries()? {
            if self.insert(key.into(), T::read(entry).map_err(|error| error.within(key))?).is_some() {
                return Err(repeated(key, entry));
            }
        }
        Ok(())
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        if !self.contains_key(&*step.name) {
            return Err(missing(&step.name, self.keys().map(Text::as_str)));
        }
        Ok(self.get_mut(&*step.name).expect("it was just found"))
    }
}

/// A [`Map`] to which a key can add an entry, since what its names may be is known only once the scene is built.
#[derive(Clone, Debug)]
pub(crate) struct OpenMap<T>(pub Map<T>);

impl<T: Setting> Setting for OpenMap<T> {
    fn blank() -> Self {
        Self(Map::new())
    }

    fn schema() -> Schema {
        Map::<T>::schema()
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        self.0.assign(value)
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        Ok(self.0.entry(Text::new(&step.name)).or_insert_with(T::blank))
    }
}
