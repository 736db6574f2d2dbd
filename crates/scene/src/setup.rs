//! What a scene builds: a world at time 0, with all else that its run needs.

use crate::{Stop, Text};
use carom::billiards::{CueClearance, Outcome, Position, Table};
use carom::{BodyId, Kind, World};
use carom_billiards::Referee;
use carom_urdf::Visual;
use std::sync::Arc;

/// A scene that has been built, and has yet to take a step.
#[derive(Debug)]
pub struct Setup {
    /// With every body added.
    pub world: World,
    /// In the order in which they were added, which is that of their handles.
    pub actors: Vec<Actor>,
    /// How long the run is.
    pub schedule: Schedule,
    /// The billiard table, if there is one.
    pub game: Option<Game>,
    /// What was odd about the scene, though it could be built.
    pub warnings: Vec<String>,
}

/// A body of a scene: its name, and how it is drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Actor {
    /// Unique in its scene.
    pub name: Text,
    /// Its handle in the world.
    pub id: BodyId,
    /// What moves it.
    pub kind: Kind,
    /// Red, green, blue and opacity in sRGB, if the scene gives them.
    pub color: Option<[u8; 4]>,
    /// For a compound, one for each part, with nested ones flattened.
    pub parts: Option<Arc<[PartLabel]>>,
    /// For a robot's link, what is drawn in place of its shape.
    pub visuals: Option<Arc<[Visual]>>,
}

/// How long a run is, and how it is cut into steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Schedule {
    /// The latest time that it ends at, in seconds.
    pub duration: f64,
    /// The scene's step, in seconds.
    pub dt: f64,
    /// What may end it sooner.
    pub stop: Stop,
    /// Whether results depend on the step, so that every one must be `dt`.
    pub is_discrete: bool,
}

/// The name and the colour of one part of a compound.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PartLabel {
    /// Its name, if it has one.
    pub name: Option<Text>,
    /// Red, green, blue and opacity in sRGB, if it has its own.
    pub color: Option<[u8; 4]>,
}

/// What a run knows of its billiard table.
#[derive(Debug)]
pub struct Game {
    /// Its measures and its materials.
    pub table: Table,
    /// How many bodies the table itself is. They are the world's first.
    pub fixtures: usize,
    /// What the balls have done. `None` in a run that was taken up part of the way through.
    pub outcome: Option<Outcome>,
    /// Who rules on that, if the scene has a `[game]`.
    pub referee: Option<Referee>,
    /// Whether the stick had room, once that has been looked into.
    pub clearance: Option<CueClearance>,
}

impl Game {
    pub(crate) fn new(position: &Position, outcome: Outcome, referee: Option<Referee>) -> Self {
        let fixtures = position.world().bodies().take_while(|body| body.mass() == 0.0).count();
        Self { table: *position.table(), fixtures, outcome: Some(outcome), referee, clearance: None }
    }
}
