//! What the engine reports, as objects of the package's own classes, with names in place of handles.
//!
//! The classes are declared in Python, where their fields have their types and their help. A field that is left out
//! here has its default.

use crate::arrays::{flattened, state_row};
use crate::error::Result;
use crate::names::Names;
use carom::{
    BodyId, BodyRef, Event, EventKind, HitKind, Nearest, Overlap, Place, RayHit, ShapeHit, Slide, Status, Touch, Trace,
    Vec3, World,
};
use carom_run::ShotSummary;
use numpy::PyArray1;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyType};

pub type Fields<'py> = Bound<'py, PyDict>;

/// Adds `name = value` pairs to a dict of fields, and gives the dict.
macro_rules! fields {
    ($dict:expr, $($name:ident = $value:expr),+ $(,)?) => {{
        let dict = $dict;
        $(dict.set_item(pyo3::intern!(dict.py(), stringify!($name)), $value)?;)+
        dict
    }};
}
pub(crate) use fields;

/// A class of the package, which is imported when it is first used.
pub struct Class {
    module: &'static str,
    name: &'static str,
    class: PyOnceLock<Py<PyType>>,
    /// Each field of a data class, with its default or else None.
    blank: PyOnceLock<Py<PyDict>>,
}

impl Class {
    const fn new(module: &'static str, name: &'static str) -> Self {
        Self { module, name, class: PyOnceLock::new(), blank: PyOnceLock::new() }
    }

    fn with(&self, fields: Fields<'_>) -> PyResult<Py<PyAny>> {
        Ok(self.class.import(fields.py(), self.module, self.name)?.call((), Some(&fields))?.unbind())
    }

    /// As [`Self::with`] for a plain data class, and several times quicker, since the object is given its dict whole.
    fn filled(&self, fields: Fields<'_>) -> PyResult<Py<PyAny>> {
        static MAKERS: PyOnceLock<[Py<PyAny>; 2]> = PyOnceLock::new();
        let py = fields.py();
        let object = || py.get_type::<PyAny>();
        let [new, set] = MAKERS.get_or_try_init(py, || {
            PyResult::Ok([object().getattr("__new__")?.unbind(), object().getattr("__setattr__")?.unbind()])
        })?;
        let class = self.class.import(py, self.module, self.name)?;
        let blank = self.blank.get_or_try_init(py, || {
            let blank = PyDict::new(py);
            for name in class.getattr("__dataclass_fields__")?.extract::<Fields>()?.keys() {
                blank.set_item(&name, class.getattr_opt(name.extract::<&str>()?)?)?;
            }
            PyResult::Ok(blank.unbind())
        })?;
        let (record, whole) = (new.call1(py, (class,))?, blank.bind(py).copy()?);
        whole.update(fields.as_mapping())?;
        set.call1(py, (&record, pyo3::intern!(py, "__dict__"), whole))?;
        Ok(record)
    }

    pub fn of<'py>(&self, py: Python<'py>, arguments: impl PyCallArgs<'py>) -> PyResult<Py<PyAny>> {
        Ok(self.class.import(py, self.module, self.name)?.call1(arguments)?.unbind())
    }
}

static BODIES: Class = Class::new("carom._records", "Bodies");
static EVENT: Class = Class::new("carom._records", "Event");
static INCIDENT: Class = Class::new("carom._records", "Incident");
static OUTCOME: Class = Class::new("carom._records", "Outcome");
static OVERLAP: Class = Class::new("carom._records", "Overlap");
static POT: Class = Class::new("carom._records", "Pot");
static TOUCH: Class = Class::new("carom._records", "Touch");
pub static TRAJECTORY: Class = Class::new("carom._records", "Trajectory");
pub static JOINTS: Class = Class::new("carom._forces", "Joints");
pub static JOINT_TRAJECTORY: Class = Class::new("carom._forces", "JointTrajectory");
pub static CONTACT_FORCES: Class = Class::new("carom._forces", "ContactForces");
static MEETING: Class = Class::new("carom._hook", "Meeting");
static NEAREST: Class = Class::new("carom._hits", "Nearest");
static PLACE: Class = Class::new("carom._hits", "Place");
static RAY_HIT: Class = Class::new("carom._hits", "RayHit");
static SHAPE_HIT: Class = Class::new("carom._hits", "ShapeHit");
static SLIDE: Class = Class::new("carom._hits", "Slide");
static TRACE: Class = Class::new("carom._hits", "Trace");

pub type Record = Py<PyAny>;

/// The states of some bodies now, or at an instant of the last step.
pub fn bodies<'a>(py: Python, bodies: impl Iterator<Item = BodyRef<'a>>, time: Option<f64>) -> Result<Record> {
    let describe = |body: BodyRef<'a>| {
        let state = time.map_or_else(|| Ok(body.state()), |time| body.state_at(time))?;
        let word = match state.status {
            Status::Resting => "resting",
            Status::Pocketed => "pocketed",
            Status::OffTable => "off_table",
            _ => "moving",
        };
        Ok(((body.name(), word, body.mass()), state_row(&state)))
    };
    let (labels, rows): (Vec<_>, _) = bodies.map(describe).collect::<Result<_>>()?;
    Ok(BODIES.of(py, (labels, flattened(py, rows)))?)
}

pub fn outcome(py: Python, shot: &ShotSummary) -> PyResult<Record> {
    let pots = shot.pocketed.iter().map(|pot| POT.of(py, (pot.ball, pot.pocket, pot.time)));
    let contacts = shot.contacts.iter().map(|it| {
        INCIDENT.filled(fields!(PyDict::new(py), time = it.time, ball = it.ball, kind = it.kind, other = it.other))
    });
    let fields = fields!(
        PyDict::new(py),
        ball = shot.ball,
        first_hit = shot.first_hit,
        cushions = &shot.cushions,
        pocketed = pots.collect::<PyResult<Vec<_>>>()?,
        off_table = &shot.off_table,
        first_hits = &shot.first_hits,
        contacts = contacts.collect::<PyResult<Vec<_>>>()?,
        story = &shot.story,
    );
    if let Some(it) = &shot.ruling {
        fields!(&fields, fouls = &it.fouls, points = it.points, penalty = it.penalty, continues = it.continues);
        fields!(&fields, winner = it.winner, respotted = &it.respotted);
    }
    OUTCOME.filled(fields)
}

/// Makes the records that name a world's bodies.
#[derive(Clone, Copy)]
pub struct Records<'a, 'py> {
    pub py: Python<'py>,
    pub names: &'a Names,
}

impl<'py> Records<'_, 'py> {
    /// Events of a kind that the package has no type for are left out.
    pub fn events(self, world: &World, events: &[Event]) -> PyResult<Vec<Record>> {
        events.iter().filter_map(|event| self.event(world, event).transpose()).collect()
    }

    fn event(self, world: &World, event: &Event) -> PyResult<Option<Record>> {
        let name = |joint| world.joint(joint).ok().map(|joint| joint.name());
        let (kind, fields) = match event.kind {
            EventKind::Impact(impact) => {
                ("impact", fields!(self.touch_fields(&impact.touch)?, speed = impact.speed, impulse = impact.impulse))
            }
            EventKind::Enter { b, parts, .. } => ("enter", self.pair_fields([event.a, b], parts)?),
            EventKind::Exit { b, parts, .. } => ("exit", self.pair_fields([event.a, b], parts)?),
            EventKind::Roll => ("roll", self.no_fields()),
            EventKind::Rest => ("rest", self.no_fields()),
            EventKind::Pocket { pocket, .. } => ("pocket", fields!(self.no_fields(), pocket = self.names.name(pocket))),
            EventKind::OffTable => ("off_table", self.no_fields()),
            EventKind::Crush { b, .. } => ("crush", fields!(self.no_fields(), b = self.names.name(b))),
            EventKind::Break { joint, .. } => ("break", fields!(self.no_fields(), joint = name(joint))),
            EventKind::Stall { joint, .. } => ("stall", fields!(self.no_fields(), joint = name(joint))),
            _ => return Ok(None),
        };
        EVENT.filled(fields!(fields, time = event.time, type = kind, a = self.names.name(event.a))).map(Some)
    }

    pub fn touch(self, touch: &Touch) -> PyResult<Record> {
        TOUCH.with(self.touch_fields(touch)?)
    }

    pub fn meeting(self, meeting: &carom::Meeting) -> PyResult<Record> {
        MEETING.with(fields!(self.touch_fields(meeting.touch())?, velocity = self.vector(meeting.velocity())))
    }

    pub fn overlap(self, &Overlap { a, b, depth, tolerance, broken, .. }: &Overlap) -> PyResult<Record> {
        let pair = fields!(self.no_fields(), a = self.names.name(a), b = self.names.name(b));
        OVERLAP.with(fields!(pair, depth = depth, tolerance = tolerance, broken = broken))
    }

    pub fn place(self, place: &Place) -> PyResult<Record> {
        PLACE.with(self.place_fields(place)?)
    }

    pub fn ray_hit(self, hit: &RayHit) -> PyResult<Record> {
        RAY_HIT.with(fields!(self.surface_fields(&hit.place, hit.point, hit.normal)?, distance = hit.distance))
    }

    pub fn nearest(self, found: &Nearest) -> PyResult<Record> {
        NEAREST.with(fields!(
            self.surface_fields(&found.place, found.point, found.normal)?,
            distance = found.distance,
            own_point = self.vector(found.own_point),
            own_part = found.own_part,
        ))
    }

    pub fn shape_hit(self, hit: &ShapeHit) -> PyResult<Record> {
        let kind = match hit.kind {
            HitKind::Hit => "hit",
            HitKind::AtStart => "at_start",
            _ => "unsure",
        };
        SHAPE_HIT.with(fields!(
            self.surface_fields(&hit.place, hit.point, hit.normal)?,
            kind = kind,
            fraction = hit.fraction,
            position = self.vector(hit.pose.position),
            rotation = PyArray1::from_slice(self.py, hit.pose.rotation.coords.as_slice()),
            own_part = hit.own_part,
        ))
    }

    pub fn trace(self, trace: &Trace) -> PyResult<Record> {
        TRACE.with(fields!(
            self.no_fields(),
            position = self.vector(trace.pose.position),
            hit = self.optional(trace.hit, Self::shape_hit)?,
            remainder = self.vector(trace.remainder),
        ))
    }

    pub fn slide(self, slide: &Slide, velocity: [f64; 3]) -> PyResult<Record> {
        SLIDE.with(fields!(
            self.no_fields(),
            position = self.vector(slide.pose.position),
            hits = self.list(&slide.hits, Self::shape_hit)?,
            velocity = self.vector(slide.clip(velocity)),
        ))
    }

    pub fn optional<T>(self, found: Option<T>, record: fn(Self, &T) -> PyResult<Record>) -> PyResult<Option<Record>> {
        found.map(|found| record(self, &found)).transpose()
    }

    pub fn list<T>(self, found: &[T], record: fn(Self, &T) -> PyResult<Record>) -> PyResult<Vec<Record>> {
        found.iter().map(|found| record(self, found)).collect()
    }

    fn no_fields(self) -> Fields<'py> {
        PyDict::new(self.py)
    }

    fn pair_fields(self, [a, b]: [BodyId; 2], parts: [u32; 2]) -> PyResult<Fields<'py>> {
        let pair = fields!(self.no_fields(), a = self.names.name(a), b = self.names.name(b));
        Ok(fields!(pair, part_a = self.names.part_name(a, parts[0]), part_b = self.names.part_name(b, parts[1])))
    }

    fn touch_fields(self, touch: &Touch) -> PyResult<Fields<'py>> {
        Ok(fields!(
            self.pair_fields([touch.a, touch.b], touch.parts)?,
            point = self.vector(touch.point),
            normal = self.vector(touch.normal),
            tile = touch.tile.map(<(u32, u32)>::from),
        ))
    }

    fn place_fields(self, place: &Place) -> PyResult<Fields<'py>> {
        Ok(fields!(
            self.no_fields(),
            body = self.names.name(place.body),
            part = place.part,
            part_name = self.names.part_name(place.body, place.part),
            tile = place.tile.map(<(u32, u32)>::from),
            triangle = place.triangle,
        ))
    }

    fn surface_fields(self, place: &Place, point: Vec3, normal: Vec3) -> PyResult<Fields<'py>> {
        Ok(fields!(self.place_fields(place)?, point = self.vector(point), normal = self.vector(normal)))
    }

    fn vector(self, vector: Vec3) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(self.py, vector.as_slice())
    }
}
