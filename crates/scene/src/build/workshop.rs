//! Bodies that join a scene's world after it has started.

use super::layers::Layers;
use super::{body, check_name, in_body, shape_maker};
use crate::description::BodyTable;
use crate::setting::{Setting, Value};
use crate::{Assets, Scene};
use carom::Body;
use carom_io::Result;

impl Scene {
    /// The names of the layers, in the order of their bits. They follow "default", which has the lowest.
    pub fn layers(&self) -> Result<Vec<String>> {
        let mut maker = shape_maker(self, &self.description);
        self.description.bodies.iter().try_for_each(|table| body(table, &mut maker).map(drop))?;
        self.description.robots.iter().try_for_each(|table| maker.layers.of(&table.shared).map(drop))?;
        Ok(maker.layers.names().collect())
    }

    /// One more body, from the value that it would have in a JSON file, with this scene's materials and folder.
    ///
    /// `layers` begins as [`Self::layers`], and gains those that the body is the first to name.
    pub fn body(&self, document: &serde_json::Value, mut assets: Assets, layers: &mut Vec<String>) -> Result<Body> {
        let label = document["name"].as_str().unwrap_or_default();
        let table = BodyTable::read(&Value::of_json(document, 0)?).map_err(|it| it.within(label).within("bodies"))?;
        assets.folder.clone_from(&self.assets.folder);
        // The scene's own shapes are known by the names of their files, which `assets` may give other meanings.
        let (mut maker, none) = (shape_maker(self, &self.description), super::Shelf::default());
        (maker.assets, maker.shared, maker.layers) = (&assets, &none, Layers::named(layers));
        let made = body(&table, &mut maker).and_then(|(body, role)| check_name(&role.name).map(|()| body.name(label)));
        *layers = maker.layers.names().collect();
        made.map_err(|error| in_body(error, &table))
    }
}
