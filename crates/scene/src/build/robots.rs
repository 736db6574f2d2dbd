//! Robots from their descriptions.

use super::materials::Makeup;
use super::shapes::ShapeMaker;
use super::{Stage, check_name};
use crate::description::{Base, RobotTable};
use crate::setting::{Apply, Item};
use crate::{Actor, Assets};
use carom::{Body, Motor};
use carom_io::{Error, Result, quoted, refuse};
use carom_urdf::{Model, add_robot, of_model};
use std::sync::Arc;

pub(super) fn in_robot(error: Error, table: &RobotTable) -> Error {
    error.at_line(table.line).within(table.name().unwrap_or_default()).within("robots")
}

pub(super) fn model(table: &RobotTable, assets: &Assets) -> Result<Arc<Model>> {
    assets.robot(&table.file, table.srdf.as_deref()).map_err(Error::nested)
}

impl Stage {
    /// Adds a robot's links and joints, and gives the warnings about it.
    pub(super) fn add_robot<'a>(&mut self, table: &'a RobotTable, maker: &mut ShapeMaker<'a>) -> Result<Vec<String>> {
        let name = table.name().unwrap_or_default();
        check_name(name)?;
        if name.contains('/') {
            refuse!("the name {} has a slash, which parts a robot's name from its links'", quoted(name));
        }
        if let Some(taken) =
            self.actors.iter().find(|it| it.name.split_once('/').is_some_and(|(owner, _)| owner == name))
        {
            refuse!("the name {} is taken, as there is a body {} already", quoted(name), quoted(&taken.name));
        }
        let urdf = of_model(model(table, maker.assets)?)
            .name(name)
            .position(table.position)
            .rotation(table.rotation.quaternion().map_err(|error| error.within("rotation"))?)
            .free_base(table.base == Base::Free)
            .self_collision(table.self_collision)
            .material(Makeup::own(&table.shared, &maker.materials)?.material());
        let urdf = table.joints.0.iter().fold(urdf, |urdf, (joint, &position)| urdf.joint(joint, position));
        let urdf =
            table.motors.0.iter().fold(urdf, |urdf, (joint, motor)| urdf.motor(joint, motor.apply(Motor::default())));
        let filter = maker.layers.of(&table.shared)?;
        let finish = |body: Body| filter.apply(table.apply(table.shared.apply(body)), Body::layers, Body::mask);
        let added = add_robot(&urdf, &mut self.world, &finish)?;
        for (id, visuals) in added.links {
            let (body, color) = (self.world.body(id)?, table.shared.color.map(|color| color.0));
            self.actors.push(Actor {
                name: body.name().into(),
                id,
                kind: body.kind(),
                color,
                parts: None,
                visuals: Some(visuals),
            });
        }
        Ok(added.warnings)
    }
}
