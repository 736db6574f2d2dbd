//! Checking a robot's path past the rest of its scene, as `carom path` does.

mod report;
mod waypoints;

pub use report::PathReport;
pub use waypoints::read_waypoints;

use carom::robots::{PathChecker, PathHit, Robot};
use carom::{BodyId, World};
use carom_io::{Error, Result, Watch, quoted, refuse, suggestion};
use rayon::prelude::*;

/// The robot of a name, or the only one of `known` if there is no name.
pub fn robot_name<'a>(name: Option<&'a str>, known: &[&'a str]) -> Result<&'a str> {
    match (name, known) {
        (Some(name), _) | (None, &[name]) => Ok(name),
        (None, []) => refuse!("there is no robot in the scene; add one with [[robots]]"),
        (None, _) => refuse!("there are several robots, so name one; choose from {}", known.join(", ")),
    }
}

/// A link's or a joint's name within its robot.
pub fn own_name<'a>(full: &'a str, robot: &str) -> &'a str {
    full.strip_prefix(robot).and_then(|rest| rest.strip_prefix('/')).unwrap_or(full)
}

/// The one of `bodies` that has a name, with or without the robot's before it.
pub fn body_named(world: &World, bodies: &[BodyId], robot: &str, name: &str, what: &str) -> Result<BodyId> {
    let names = bodies.iter().map(|&id| Ok(world.body(id)?.name())).collect::<Result<Vec<_>>>()?;
    let own = || names.iter().map(|full| own_name(full, robot));
    let place = own().position(|own| own == name).or_else(|| names.iter().position(|full| full == name));
    let unknown = || Error::input(format_args!("there is no {what} {}; {}", quoted(name), suggestion(name, own())));
    place.map(|place| bodies[place]).ok_or_else(unknown)
}

/// A body and a link, from `BODY=LINK`.
pub fn holding(text: &str) -> Result<[String; 2], &'static str> {
    let (body, link) = text.split_once('=').ok_or("it needs an = between the body and the link")?;
    Ok([body, link].map(|name| name.trim().into()))
}

/// The robot of a name, with each `[body, link]` of `held` fixed to that link as the two stand now.
pub fn with_held(world: &World, robot: Robot, name: &str, held: &[[String; 2]]) -> Result<Robot> {
    held.iter().try_fold(robot, |robot, [body, link]| {
        let others: Vec<BodyId> = world.bodies().map(|it| it.id()).filter(|id| !robot.links().contains(id)).collect();
        let body = body_named(world, &others, name, body, "body to hold")?;
        let link = body_named(world, robot.links(), name, link, "link")?;
        let grasp = world.body(link)?.state().pose.relative(&world.body(body)?.state().pose);
        Ok(robot.hold(world, body, link, grasp)?)
    })
}

/// The first touch on each segment, on every thread of the current pool.
pub fn check_segments(checker: &PathChecker, segments: &[[&[f64]; 2]], watch: &Watch) -> Result<Vec<Option<PathHit>>> {
    watch.begin(segments.len() as u64);
    let check = |&[from, to]: &[&[f64]; 2]| {
        watch.check()?;
        let hit = checker.segment(from, to)?;
        watch.advance(1);
        Ok(hit)
    };
    let hits: Vec<Result<_>> = segments.par_iter().with_max_len(4).map(check).collect();
    hits.into_iter().collect()
}
