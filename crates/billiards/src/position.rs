//! A table with balls on it.

use crate::roster::{Member, Roster};
use crate::{Ball, Error, Outcome, Shot, Table, frame};
use carom_world::{BodyId, Pose, Settings, Status, Vec3, World};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A table with balls on it. A clone shares the table, and is cheap enough to make for each trial of a search.
#[derive(Clone, Debug)]
pub struct Position {
    world: World,
    pub(crate) roster: Arc<Roster>,
}

impl Position {
    /// In seconds: [`Self::shoot`] gives up after this long. Only cloth with almost no friction needs it.
    pub const LONGEST_SHOT: f64 = 600.0;

    /// Puts balls on a table. One that is on another or off the cloth is an error.
    pub fn new(table: &Table, balls: &[Ball]) -> Result<Self, Error> {
        Self::with_settings(table, balls, table.settings())
    }

    /// As [`Self::new`], with [`Table::settings`] changed or added to.
    pub fn with_settings(table: &Table, balls: &[Ball], settings: Settings) -> Result<Self, Error> {
        table.check()?;
        let mut bodies = Vec::with_capacity(balls.len());
        let (mut smallest, mut largest) = (table.ball_radius, table.ball_radius);
        for (place, ball) in balls.iter().enumerate() {
            bodies.push(ball.body(table)?.position(parking(place)));
            let [radius, _] = ball.build(table);
            (smallest, largest) = (smallest.min(radius), largest.max(radius));
        }

        let (mut world, cushions) = (World::new(settings.clone())?, table.cushions()?);
        world.add(frame::cloth(table.cloth_material(smallest))?)?;
        let cushion_indices = 1..1 + cushions.len();
        for body in cushions.into_iter().chain(table.sinks(largest)?).chain(table.surroundings(largest)?) {
            world.add(body)?;
        }
        let member = |(ball, body): (&Ball, _)| {
            let [radius, mass] = ball.build(table);
            Ok(Member { id: world.add(body)?, radius, mass })
        };
        let members = balls.iter().zip(bodies).map(member).collect::<Result<_, Error>>()?;

        let names: Vec<_> = world.bodies().map(|body| smol_str::SmolStr::new(body.name())).collect();
        let mut seen = BTreeSet::new();
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::ball(name, "has the name of another ball, or of a part of the table"));
        }
        let roster = Arc::new(Roster { table: *table, settings, names, cushions: cushion_indices, balls: members });
        let mut position = Self { world, roster };
        position.set_out(balls)?;
        Ok(position)
    }

    /// See [`crate::rearranged`].
    pub(crate) fn rearranged(&self, balls: &[Ball]) -> Option<Result<Self, Error>> {
        let Roster { table, balls: members, .. } = &*self.roster;
        let is_same = |(ball, member): (&Ball, &Member)| {
            ball.name == self.roster.name(member.id) && ball.build(table) == [member.radius, member.mass]
        };
        (balls.len() == members.len() && balls.iter().zip(members).all(is_same)).then(|| {
            let mut copy = self.clone();
            copy.set_out(balls).map(|()| copy)
        })
    }

    /// Lifts every ball that is out of place, so that none is in another's way, and then puts each one down.
    fn set_out(&mut self, balls: &[Ball]) -> Result<(), Error> {
        let (roster, mut lifted) = (self.roster.clone(), Vec::new());
        for (place, (ball, &member)) in balls.iter().zip(&roster.balls).enumerate() {
            let state = self.world.body(member.id)?.state();
            if state.status != Status::Resting || state.pose != member.pose_over(ball.location) {
                self.put(member.id, Pose::at(parking(place)))?;
                lifted.push((member, ball.location));
            }
        }
        lifted.into_iter().try_for_each(|(member, location)| self.put_down(member, location))?;
        self.world.prepare()?;
        for (ball, member) in balls.iter().zip(&roster.balls) {
            if [ball.velocity, ball.angular_velocity] != [Vec3::zeros(); 2] {
                let moved = self.world.set_velocity(member.id, ball.velocity, ball.angular_velocity);
                moved.map_err(|error| ball.refused(error))?;
            }
        }
        Ok(())
    }

    /// Puts a ball at rest over a point of the cloth, and back into play if it had left. After an error the position
    /// is as it was.
    pub fn place(&mut self, ball: &str, location: [f64; 2]) -> Result<(), Error> {
        self.put_down(self.roster.ball(ball)?, location)?;
        self.world.prepare()?;
        Ok(())
    }

    fn put_down(&mut self, ball: Member, location @ [x, y]: [f64; 2]) -> Result<(), Error> {
        let problem = if x.abs() <= 1e6 && y.abs() <= 1e6 && self.roster.table.has_cloth_at(location) {
            match self.put(ball.id, ball.pose_over(location)) {
                Err(carom_world::Error::Blocked { obstacle, .. }) => match self.roster.ball(&obstacle) {
                    Ok(_) => format!("overlaps the ball \"{obstacle}\""),
                    Err(_) => format!("is off the cloth: it overlaps {obstacle}"),
                },
                other => return Ok(other?),
            }
        } else {
            "is off the cloth".into()
        };
        Err(Error::ball(self.roster.name(ball.id), format_args!("at ({x}, {y}) {problem}")))
    }

    fn put(&mut self, ball: BodyId, pose: Pose) -> Result<(), carom_world::Error> {
        self.world.set_pose(ball, pose)?;
        let state = self.world.body(ball)?.state();
        if [state.velocity, state.angular_velocity] != [Vec3::zeros(); 2] {
            self.world.set_velocity(ball, Vec3::zeros(), Vec3::zeros())?;
        }
        Ok(())
    }

    /// Plays a shot, and lets everything come to rest.
    pub fn shoot(&mut self, shot: &Shot) -> Result<Outcome, Error> {
        let outcome = self.strike(shot)?;
        self.finish(outcome)
    }

    /// Lets balls that are moving come to rest.
    pub fn settle(&mut self) -> Result<Outcome, Error> {
        self.finish(self.watch())
    }

    pub(crate) fn finish(&mut self, mut outcome: Outcome) -> Result<Outcome, Error> {
        self.world.step(Self::LONGEST_SHOT)?;
        outcome.record(&self.world);
        Ok(outcome)
    }

    /// Strikes the ball, and lets no time pass. To follow the shot, step [the world](Self::world_mut), and have the
    /// outcome [record](Outcome::record) each step.
    pub fn strike(&mut self, shot: &Shot) -> Result<Outcome, Error> {
        shot.check()?;
        let ((ball, center), heading) = (self.in_play(&shot.ball)?, self.heading(shot)?);
        let state = self.world.body(ball.id)?.state();
        if [state.velocity, state.angular_velocity] != [Vec3::zeros(); 2] {
            return Err(Error::ball(&shot.ball, "is moving, so it can't be struck"));
        }
        let [velocity, spin] = shot.twist(heading, ball, self.table());
        self.world.set_velocity(ball.id, velocity, spin)?;
        Ok(Outcome::new(self.roster.clone(), Some((ball.id, center.xy().into())), self.world.time()))
    }

    /// An outcome with nothing in it yet, for balls that were set moving with no shot. Its cue ball is the first that
    /// moves.
    pub fn watch(&self) -> Outcome {
        let moves = |ball: &&Member| self.world.body(ball.id).is_ok_and(|body| body.state().status == Status::Moving);
        self.watch_ball(self.roster.balls.iter().find(moves))
    }

    pub(crate) fn watch_ball(&self, cue: Option<&Member>) -> Outcome {
        let cue = cue.and_then(|ball| Some((ball.id, ball.location(&self.world)?)));
        Outcome::new(self.roster.clone(), cue, self.world.time())
    }

    /// A ball, with the point of the cloth that it is over.
    pub(crate) fn in_play(&self, name: &str) -> Result<(Member, Vec3), Error> {
        let ball = self.roster.ball(name)?;
        let [x, y] = ball.location(&self.world).ok_or_else(|| Error::ball(name, "has left play"))?;
        Ok((ball, Vec3::new(x, y, 0.0)))
    }

    /// The point of the cloth that a ball is over, or `None` if it has left play.
    pub fn location(&self, ball: &str) -> Result<Option<[f64; 2]>, Error> {
        Ok(self.roster.ball(ball)?.location(&self.world))
    }

    /// The name and the location of each ball that is in play.
    pub fn balls(&self) -> impl Iterator<Item = (&str, [f64; 2])> {
        self.roster.balls.iter().filter_map(|ball| Some((self.roster.name(ball.id), ball.location(&self.world)?)))
    }

    /// The name of each pocket, and the centre of its hole.
    pub fn pockets(&self) -> impl Iterator<Item = (&str, [f64; 2])> {
        self.roster.table.pockets().map(|hole| (hole.name, hole.center))
    }

    /// A ball's radius, in metres.
    pub fn radius(&self, ball: &str) -> Result<f64, Error> {
        Ok(self.roster.ball(ball)?.radius)
    }

    /// A ball's handle in the world.
    pub fn id(&self, ball: &str) -> Result<BodyId, Error> {
        Ok(self.roster.ball(ball)?.id)
    }

    /// The table.
    pub fn table(&self) -> &Table {
        &self.roster.table
    }

    /// The world, whose [events](World::events) are those of the last shot.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to step by hand or to add other bodies to.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The world alone.
    pub fn into_world(self) -> World {
        self.world
    }
}

impl Member {
    fn pose_over(&self, [x, y]: [f64; 2]) -> Pose {
        Pose::at(Vec3::new(x, y, self.radius))
    }
}

/// Where a ball is held while the others are set out: high up, and clear of the largest of them.
fn parking(place: usize) -> Vec3 {
    Vec3::new(0.0, 0.0, 1e3 + place as f64)
}
