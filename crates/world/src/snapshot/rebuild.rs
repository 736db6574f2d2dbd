//! From the lasting part of a snapshot to a world. Nothing in it is trusted.

use super::catalog::{build_all, pose, shape_at};
use super::format::{self, Doing};
use super::islands::{Load, SavedIsland, SavedMember};
use super::refusal;
use crate::edit::{admit_as_they_are, checked_path, put_in_place};
use crate::error::{LARGEST, OVERFLOW, not_negative, require, valid_pose};
use crate::model::{BodyDefinition, BodyProperties, Collider, Model, Relation};
use crate::state::{DeferredImpact, Mode, Phase, Rolling, Trajectory, placed, with_twist};
use crate::{BodyId, Error, Event, EventKind, Impact, Kind, Pose, Settings, Shape, Sink, Touch, Vec3, World};
use carom_geometry::Motion;
use carom_solver::Twist;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A state may have grown past what an argument may be, as far as the engine goes before it calls that an overflow.
pub(super) fn bounded(name: &'static str, vector: format::Vector) -> Result<Vec3, Error> {
    vector.iter().try_for_each(|&x| require(x.abs() <= OVERFLOW, name, "finite", x).map(drop))?;
    Ok(vector.into())
}

fn at_odds(body: u32, why: &str) -> Error {
    refusal(format!("body {body} {why}"))
}

impl format::World {
    /// `number` gives the numbers of a body's colliders, from its slot and how many it has.
    pub fn model(&self, mut number: impl FnMut(usize, usize) -> SmallVec<[u32; 1]>) -> Result<Model, Error> {
        let (settings, shapes) = (Settings::from(&self.settings), build_all(&self.shapes)?);
        settings.check()?;
        let mut model = Model::new(settings);
        for (index, slot) in self.slots.iter().enumerate() {
            let mut properties =
                slot.body.as_ref().map_or_else(BodyProperties::vacant, |body| body.properties(&shapes))?;
            (properties.generation, properties.colliders) =
                (slot.generation, number(index, properties.shape.leaves().len()));
            for (leaf, &collider) in properties.colliders.iter().enumerate() {
                model.colliders.resize(model.colliders.len().max(collider as usize + 1), Collider::vacant());
                model.colliders[collider as usize] =
                    Collider::new(index as u32, &properties, leaf, &model.paired_names);
            }
            model.has_damping |= properties.is_damped;
            model.bodies.push(properties);
        }
        let mut free = self.free.clone();
        free.sort_unstable();
        if !(0..).zip(&self.slots).filter(|(_, slot)| slot.body.is_none()).map(|(index, _)| index).eq(free) {
            return Err(refusal("its free slots aren't those with no body"));
        }
        model.free_bodies.clone_from(&self.free);
        self.add_joints(&mut model)?;
        Ok(model)
    }

    pub fn rebuild(&self) -> Result<World, Error> {
        let mut numbers = 0..;
        let mut world = World::of(self.model(|_, count| numbers.by_ref().take(count).collect())?);
        // The event queue orders times by their bits, which minus zero would upset.
        world.state.time = not_negative("time", self.time)?.abs();
        world.state.step_end = world.state.time;

        for (index, slot) in (0..).zip(&self.slots) {
            world.restore_place(index, slot.body.as_ref())?;
        }
        for (index, body) in self.bodies() {
            world.restore_doing(index, body.doing)?;
            world.restore_path(index, body)?;
        }
        self.restore_pairs(&mut world)?;
        // Sleepers come first, so that each pair of a sleeper and a body that is awake is left to the latter.
        for asleep in [true, false] {
            for pile in self.piles.iter().filter(|pile| pile.asleep == asleep) {
                self.restore_pile(&mut world, pile)?;
            }
        }
        admit_as_they_are(&mut world.predictor(), |body| self.is_new(body))?;
        self.restore_joints(&mut world)?;
        if let Some(body) = world.state.journal.overflowed {
            return Err(at_odds(body, "has a state that isn't finite"));
        }
        Ok(world)
    }

    pub fn checked_pending(&self) -> Result<Vec<Event>, Error> {
        let event = |pending: &format::Pending| {
            let (a, kind) = match *pending {
                format::Pending::Impact(ref impact) => {
                    (self.checked_touch(&impact.touch)?.a, EventKind::Impact(impact.into()))
                }
                format::Pending::Exit { bodies, parts } => {
                    let [a, b] = bodies.map(|[index, generation]| BodyId { index, generation });
                    (a, EventKind::Exit { b, parts })
                }
            };
            Ok(Event { time: self.time, a, kind })
        };
        self.pending.iter().map(event).collect()
    }

    /// The count of impacts, and the time lost.
    pub fn checked_totals(&self) -> Result<(u64, f64), Error> {
        require(self.impacts <= u64::MAX / 2, "impacts", "under 2^63", self.impacts as f64)?;
        Ok((self.impacts, require(self.time_lost >= 0.0, "time_lost", "zero or more", self.time_lost)?))
    }

    fn bodies(&self) -> impl Iterator<Item = (u32, &format::Body)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((index, slot.body.as_ref()?)))
    }

    fn is_new(&self, body: u32) -> bool {
        self.slots[body as usize].body.as_ref().is_some_and(|body| body.new)
    }

    fn restore_pairs(&self, world: &mut World) -> Result<(), Error> {
        for &[a, b] in &self.passing {
            let pair = world.model.pair(world.saved_collider(a)?, world.saved_collider(b)?);
            if !matches!(world.model.relation(pair), Relation::Solid | Relation::Sensing) {
                return Err(at_odds(a[0], "passes through a body that it can't meet"));
            }
            world.state.passing.insert(pair);
        }
        for &[a, b] in &self.began_touching {
            world.state.began_touching.insert([world.saved_in_play(a.min(b))?, world.saved_in_play(a.max(b))?]);
        }
        Ok(())
    }

    fn restore_pile(&self, world: &mut World, pile: &format::Pile) -> Result<(), Error> {
        let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
        for &format::Member { body, resting, calm_since, drift: [moved, turned] } in &pile.members {
            let is_flying = matches!(world.view().trajectory(world.saved_in_play(body)?).mode, Mode::Flying { .. });
            if !is_flying || self.is_new(body) || !seen.insert(body) {
                return Err(at_odds(body, "can't be in a pile"));
            }
            let calm_since = require(calm_since.abs() <= OVERFLOW, "calm_since", "finite", calm_since)?;
            let drift = Twist { velocity: bounded("drift", moved)?, spin: bounded("drift", turned)? };
            members.push(SavedMember { body, resting, calm_since, drift });
        }
        if members.is_empty() {
            return Err(refusal("a pile has no bodies"));
        }
        let loads = pile.loads.iter().map(|load| world.saved_load(load)).collect::<Result<_, _>>()?;
        let saved = SavedIsland { members, loads };
        if pile.asleep {
            // One that has been removed is still, and carries nothing.
            let is_kinematic = |body: &u32| {
                world
                    .model
                    .bodies
                    .get(*body as usize)
                    .is_some_and(|properties| properties.definition.kind == Kind::Kinematic)
            };
            let carrier = pile.carrier.filter(is_kinematic);
            saved.restore_asleep(&mut world.predictor(), carrier);
        } else {
            let checked = |impact: &format::Impact| {
                self.checked_touch(&impact.touch).map(|_| DeferredImpact(Impact::from(impact)))
            };
            saved.restore_awake(&mut world.predictor(), pile.unreported.iter().map(checked).collect::<Result<_, _>>()?);
        }
        Ok(())
    }

    pub fn checked_touch(&self, touch: &format::Touch) -> Result<Touch, Error> {
        match touch.bodies.iter().find(|[body, _]| *body as usize >= self.slots.len()) {
            Some(&[body, _]) => Err(at_odds(body, "is touched, but isn't there")),
            None => Ok(touch.into()),
        }
    }
}

impl format::Body {
    fn properties(&self, shapes: &[Shape]) -> Result<BodyProperties, Error> {
        let &Self { mass, skin, lock: locked, sensor, layers, mask, stop_on_contact, .. } = self;
        let (name, kind, material) = (self.name.clone(), self.kind.into(), (&self.material).into());
        let (collides, sink) = (self.collides.into(), self.sink.map(Into::into));
        let definition = BodyDefinition {
            name,
            kind,
            material,
            mass,
            inertia: self.inertia.map(Into::into),
            center_of_mass: self.center_of_mass.map(Into::into),
            damping: self.damping.unwrap_or_default(),
            gravity_scale: self.gravity_scale.unwrap_or(1.0),
            surface_velocity: self.surface_velocity.unwrap_or_default().into(),
            skin,
            locked,
            collides,
            sensor,
            sink,
            layers,
            mask,
            stop_on_contact,
        };
        BodyProperties::new(shape_at(shapes, self.shape)?, definition)
    }
}

impl World {
    /// Fills the next slot, with a body that is as if it had just been added.
    fn restore_place(&mut self, index: u32, body: Option<&format::Body>) -> Result<(), Error> {
        let Some(body) = body else {
            self.add_state(index, Motion::still(Pose::default()), [Vec3::zeros(); 2]);
            return Ok(());
        };
        let turned = valid_pose(pose([0.0; 3], body.rotation))?;
        let pose = Pose { position: bounded("position", body.position)?, ..turned };
        let twist = Twist {
            velocity: bounded("velocity", body.velocity)?,
            spin: bounded("angular_velocity", body.angular_velocity)?,
        };
        let (properties, torque) = (self.model.body(index), bounded("torque", body.torque)?);
        let (force, kind) = (bounded("force", body.force)?, properties.definition.kind);
        if kind == Kind::Static && twist != Twist::default() || kind != Kind::Dynamic && torque != Vec3::zeros() {
            return Err(at_odds(index, "has a velocity or a torque that its kind can't have"));
        }
        let motion = placed(properties, pose, twist, self.state.time);
        self.add_state(index, motion, [force, torque]);
        put_in_place(&mut self.predictor(), index, motion);
        Ok(())
    }

    fn restore_doing(&mut self, body: u32, doing: Doing) -> Result<(), Error> {
        let (properties, motion) = (self.model.body(body), self.view().instant(body));
        let still = with_twist(&motion, Twist::default());
        let trajectory = match (doing, properties.definition.kind) {
            (Doing::Free, _) => return Ok(()),
            (Doing::Steered { until }, Kind::Kinematic) if (self.state.time..=4.0 * LARGEST).contains(&until) => {
                Trajectory { motion, mode: Mode::Driven { ends: until.abs() } }
            }
            (Doing::Frozen, Kind::Dynamic) => Trajectory { motion: still, mode: Mode::Driven { ends: f64::INFINITY } },
            (Doing::OnPlane { plane, sliding }, Kind::Dynamic) => {
                let pair = [self.saved_collider(plane)?, properties.colliders[0]];
                // The ball is then left in flight, and meets the plane like any other body.
                let Some(support) = self.view().support(pair) else { return Ok(()) };
                let motion = Motion { acceleration: self.state.body(body).acceleration, ..motion };
                // Rounding mustn't make a ball that rolls slide again, and report that it rolls a second time.
                let after = (!sliding).then_some(Phase::Sliding);
                Rolling::begin(properties, motion, support, &self.model.material(pair, || [0.0; 2]), after)
            }
            (Doing::Sunk { sink }, Kind::Dynamic) => {
                properties.colliders.iter().for_each(|&collider| self.broadphase.remove(collider));
                Trajectory { motion: still, mode: Mode::Out(Sink::from(sink).into()) }
            }
            _ => return Err(at_odds(body, "does what it can't do")),
        };
        self.state.set_trajectory(&self.model, body, trajectory);
        Ok(())
    }

    fn restore_path(&mut self, index: u32, body: &format::Body) -> Result<(), Error> {
        let keyframes: Vec<_> =
            body.path.iter().map(|&(time, position, rotation)| (time, pose(position, rotation))).collect();
        if !keyframes.is_empty() {
            if !matches!(body.doing, Doing::Steered { .. }) {
                return Err(at_odds(index, "has a path that it isn't on"));
            }
            // It may have just reached the first.
            self.state.set_path(&self.model, index, checked_path(&keyframes, self.state.time.next_down())?);
        }
        Ok(())
    }

    fn saved_load(&self, load: &format::Load) -> Result<Load, Error> {
        let [a, b] = [self.saved_collider(load.pair[0])?, self.saved_collider(load.pair[1])?];
        let pair = self.model.pair(a, b);
        let directed = |name, vector| Ok::<_, Error>(bounded(name, vector)? * if pair[0] == a { 1.0 } else { -1.0 });
        let point = |&(point, force)| {
            Ok((
                bounded("a point", point)?,
                require((0.0..=OVERFLOW).contains(&force), "a force", "zero or more", force)?,
            ))
        };
        Ok(Load {
            pair,
            normal: directed("a normal", load.normal)?,
            points: load.points.iter().map(point).collect::<Result<_, Error>>()?,
            friction: directed("a friction", load.friction)?,
            torque: directed("a torque", load.torque)?,
        })
    }

    fn saved_in_play(&self, body: u32) -> Result<u32, Error> {
        let state = self.state.bodies.get(body as usize).filter(|state| state.trajectory.is_in_play());
        state.map(|_| body).ok_or_else(|| at_odds(body, "is named, but isn't in play"))
    }

    fn saved_collider(&self, [body, leaf]: format::Collider) -> Result<u32, Error> {
        let colliders = &self.model.body(self.saved_in_play(body)?).colliders;
        colliders.get(leaf as usize).copied().ok_or_else(|| at_odds(body, "lacks a part that is named"))
    }
}
