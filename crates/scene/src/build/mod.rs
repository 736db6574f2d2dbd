//! From a description to a world.

mod billiards;
mod joints;
mod layers;
mod materials;
mod play;
mod robots;
mod shapes;
mod table_colors;
mod tree;
mod workshop;

pub(crate) use billiards::Racked;
pub use joints::{add_joint, change_joint};
pub use play::{Stroke, hinted};
pub(crate) use shapes::Shelf;
pub use tree::{tree_kind, tree_named};

use crate::description::{BodyTable, Description, Form, Keyframe, Stop};
use crate::setting::{Apply, Located, Rotation, Text};
use crate::{Actor, PartLabel, Scene, Schedule, Setup};
use carom::billiards::Position;
use carom::{Body, Detection, Kind, Pose, Settings, World};
use carom_io::{Error, Result, limits, memory, quoted, refuse};
use carom_world::internal::check_inertia;
use layers::Layers;
use materials::{Makeup, Materials};
use rustc_hash::FxHashSet;
use shapes::ShapeMaker;
use std::sync::Arc;

/// The bytes that a body takes in a world, through its first steps.
pub(crate) const BODY_MEMORY: usize = 2600;

/// A world that is being filled, and what is known of each of its bodies.
struct Stage {
    world: World,
    actors: Vec<Actor>,
    names: FxHashSet<Text>,
}

/// How a body is named and drawn.
struct Role {
    name: Text,
    kind: Kind,
    color: Option<[u8; 4]>,
    parts: Option<Arc<[PartLabel]>>,
}

/// Builds the world of `description`, which is the scene's own or a changed copy of it.
pub(crate) fn setup(scene: &Scene, description: &Description) -> Result<Setup> {
    let schedule = schedule(description)?;
    let bodies = description.bodies.len() + description.balls.len() + description.joints.len();
    memory::check(bodies, BODY_MEMORY, format_args!("for {bodies} bodies"))?;
    let (world, mut actors, mut game) = match &description.table {
        Some(table) => {
            let (position, actors, game) = billiards::start(description, table, &schedule, scene.racked.as_deref())?;
            (position.into_world(), actors, Some(game))
        }
        None if description.shot.is_some() || description.game.is_some() || !description.balls.is_empty() => {
            refuse!("[[balls]], [shot] and [game] need a [table] to be played on")
        }
        None => {
            let world = World::new(settings(description, &schedule, Settings::default())?);
            (world.map_err(|error| in_world(error.into(), description))?, Vec::new(), None)
        }
    };
    actors.reserve(description.bodies.len());
    let rivals = actors.iter().filter(|_| !description.bodies.is_empty());
    let mut stage = Stage { world, names: rivals.map(|actor| actor.name.clone()).collect(), actors };
    let mut maker = shape_maker(scene, description);
    for table in &description.bodies {
        let added = body(table, &mut maker).and_then(|(body, role)| stage.add(body, role));
        added.map_err(|error| in_body(error, table))?;
        if let (Some(outcome), Some(actor)) =
            (game.as_mut().and_then(|game| game.outcome.as_mut()), stage.actors.last())
            && table.shared.material.as_ref().is_some_and(|name| name.value == "table.cushion")
        {
            carom_billiards::count_as_cushion(outcome, actor.id, &actor.name);
        }
    }
    let mut warnings = Vec::new();
    for table in &description.robots {
        for warning in stage.add_robot(table, &mut maker).map_err(|error| robots::in_robot(error, table))? {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
    }
    joints::add_all(&mut stage.world, &description.joints)?;
    warnings.extend(maker.layers.warnings());
    Ok(Setup { world: stage.world, actors: stage.actors, schedule, game, warnings })
}

/// Builds those of the scene's shapes that aren't on its shelf.
pub(crate) fn shapes(scene: &Scene) -> Result<Shelf> {
    let mut maker = shape_maker(scene, &scene.description);
    for table in &scene.description.bodies {
        drop(body(table, &mut maker).map_err(|error| in_body(error, table))?);
    }
    for table in &scene.description.robots {
        robots::model(table, &scene.assets).map_err(|error| robots::in_robot(error, table))?;
    }
    Ok(maker.fresh)
}

fn shape_maker<'a>(scene: &'a Scene, description: &'a Description) -> ShapeMaker<'a> {
    let (assets, materials, shared) = (&*scene.assets, Materials::of(description), &*scene.shelf);
    ShapeMaker { assets, materials, shared, fresh: Shelf::default(), layers: Layers::default() }
}

fn in_body(error: Error, table: &BodyTable) -> Error {
    let name = table.name.as_ref().map_or("", |name| &name.value);
    error.at_line(table.line).within(name).within("bodies")
}

fn in_world(error: Error, description: &Description) -> Error {
    error.at_line(description.world.line).within("world")
}

pub(crate) fn schedule(description: &Description) -> Result<Schedule> {
    let world = &description.world;
    let usual = if description.table.is_some() { (Position::LONGEST_SHOT, Stop::Rest) } else { (10.0, Stop::Duration) };
    let (duration, dt) = (world.duration.map_or(usual.0, |duration| duration.0), world.dt.0);
    let shortest = world.substep.map_or(dt, |substep| substep.0.min(dt));
    limits::STEPS.check((duration / shortest) as u64).map_err(|error| in_world(error, description))?;
    let stop = world.stop.unwrap_or(usual.1);
    Ok(Schedule { duration, dt, stop, is_discrete: world.detection == Detection::Discrete })
}

/// The `usual` settings, with what the scene says of them.
fn settings(description: &Description, schedule: &Schedule, usual: Settings) -> Result<Settings> {
    let settings = (description.world.apply(usual))
        .history(schedule.is_discrete)
        .stop_at_rest(schedule.stop == Stop::Rest)
        .stop_at_contact(schedule.stop == Stop::Contact);
    Ok(materials::pairings(description)?.into_iter().fold(settings, Settings::pairing))
}

fn body<'a>(table: &'a BodyTable, maker: &mut ShapeMaker<'a>) -> Result<(Body, Role)> {
    let makeup = Makeup::own(&table.shared, &maker.materials)?;
    let filter = maker.layers.of(&table.shared)?;
    let built = maker.make(&table.shape, &makeup)?;
    let is_scenery =
        matches!(*table.shape.form, Form::Plane(_) | Form::Tiles(_) | Form::Bitmap(_) | Form::Heightfield(_));
    let usual = if is_scenery || table.sink.is_some() { Kind::Static } else { Kind::Dynamic };
    let kind = table.kind.unwrap_or(if table.path.is_empty() { usual } else { Kind::Kinematic });
    if kind == Kind::Static && [table.velocity, table.angular_velocity] != [[0.0; 3]; 2] {
        refuse!("a static body can't have a velocity; one that moves whatever it meets has kind = \"kinematic\"");
    }
    let blank = match table.sink {
        Some(_) if kind != Kind::Static => refuse!("a sink must be static"),
        Some(sink) => Body::sink(sink, built.shape),
        None => Body::new(kind, built.shape),
    };
    let rotation = table.rotation.quaternion().map_err(|error| error.within("rotation"))?;
    let body = table.apply(table.shared.apply(blank)).rotation(rotation).material(makeup.material());
    let mut body =
        with_path(filter.apply(body, Body::layers, Body::mask), Pose::new(table.position, rotation), &table.path)?;
    if let Some(Located { value, line }) = &table.inertia {
        let checked = check_inertia(value.matrix(), table.mass.map(|mass| mass.0));
        body = body.inertia(checked.map_err(|error| Error::from(error).at_line(*line).within("inertia"))?);
    }
    let name = table.name.as_ref().map(|name| name.value.clone()).unwrap_or_default();
    Ok((body, Role { name, kind, color: table.shared.color.map(|color| color.0), parts: built.parts }))
}

/// Gives a body that would start at `pose` its keyframes.
fn with_path(mut body: Body, mut pose: Pose, path: &[Keyframe]) -> Result<Body> {
    let mut keyframes: Vec<(f64, Pose)> = Vec::new();
    for (place, &Keyframe { time, position, ref rotation, line }) in path.iter().enumerate() {
        let in_keyframe = |error: Error| error.at_line(line).within(place).within("path");
        if time < 0.0 || place > 0 && time <= path[place - 1].time {
            return Err(in_keyframe(Error::input("its time must be 0 or more, and later than the one before")));
        }
        pose.position = position.map_or(pose.position, Into::into);
        pose.rotation = rotation.as_ref().map_or(Ok(pose.rotation), Rotation::quaternion).map_err(in_keyframe)?;
        if time == 0.0 {
            body = body.position(pose.position).rotation(pose.rotation);
        } else {
            keyframes.push((time, pose));
        }
    }
    Ok(body.path(keyframes))
}

fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(|letter: char| letter == '.' || letter.is_control()) {
        refuse!("the name {} is empty, or has a dot or a control character", quoted(name));
    }
    Ok(())
}

impl Stage {
    fn add(&mut self, body: Body, Role { name, kind, color, parts }: Role) -> Result<()> {
        check_name(&name)?;
        if !self.names.insert(name.clone()) {
            refuse!("two bodies are named {}", quoted(&name));
        }
        let id = self.world.add(body.name(&*name))?;
        self.actors.push(Actor { name, id, kind, color, parts, visuals: None });
        Ok(())
    }
}
