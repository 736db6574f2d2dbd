//! How the second mesh of a contact query moves.

use crate::rows::STATE_COLUMNS;
use carom::{Aabb, Pose, Quat, TriMesh, Vec3};
use carom_geometry::Motion;
use carom_io::{Error, Result, Sheet, Warned, limits, quoted, refuse, suggestion, text};
use carom_scene::{Data, Value, unit_quaternion};
use std::path::Path;

/// A start and constant velocities, each zero if left out. The mesh turns about its own origin.
///
/// With no position and no velocities, it starts clear of the other mesh and moves at it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Course {
    /// Where its origin starts, in metres.
    pub position: Option<[f64; 3]>,
    /// How it is turned at the start, as a quaternion `[x, y, z, w]`.
    pub rotation: Option<[f64; 4]>,
    /// In m/s.
    pub velocity: Option<[f64; 3]>,
    /// In world axes, in rad/s.
    pub angular_velocity: Option<[f64; 3]>,
}

impl Course {
    /// From `x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz`.
    pub fn from_row([x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz]: [f64; 13]) -> Self {
        let (position, rotation) = (Some([x, y, z]), Some([qx, qy, qz, qw]));
        Self { position, rotation, velocity: Some([vx, vy, vz]), angular_velocity: Some([wx, wy, wz]) }
    }

    /// Reads a CSV file with those columns in any order. Those of a whole vector may be left out.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Warned<Vec<Self>>> {
        text::parse_file(path.as_ref(), |bytes| {
            let mut sheet = Sheet::parse(bytes, &|name| place_of(name).is_some())?;
            let columns = Self::columns(&sheet.header).map_err(|error| error.at_line(sheet.header_line))?;
            sheet.check_marks(&columns.into_iter().flatten().collect::<Vec<_>>())?;
            let mut courses = Vec::new();
            courses.try_reserve_exact(sheet.rows())?;
            for row in 0..sheet.rows() {
                courses.push(read_row(&sheet, row, &columns).map_err(|error| error.at_line(sheet.line(row)))?);
            }
            Ok(Warned { value: courses, warnings: sheet.warnings(path.as_ref()) })
        })
    }

    /// Which of a table's columns each of those thirteen is, if the table has it.
    pub fn columns(header: &[String]) -> Result<[Option<usize>; 13]> {
        let mut columns = [None; 13];
        for (column, name) in header.iter().enumerate() {
            if place_of(name).is_some_and(|place| columns[place].replace(column).is_some()) {
                refuse!("the column {} is given twice", quoted(name));
            }
        }
        // Beside all thirteen, another column can't be one of them misspelt.
        if let Some(name) = header.iter().find(|name| place_of(name).is_none()).filter(|_| columns.contains(&None)) {
            refuse!("unknown column {}; {}", quoted(name), suggestion(name, STATE_COLUMNS));
        }
        for vector in [0..3, 3..7, 7..10, 10..13] {
            let is_given = columns[vector.clone()].iter().any(Option::is_some);
            if let Some(place) = vector.into_iter().find(|&place| is_given && columns[place].is_none()) {
                refuse!("the column {} is missing", quoted(STATE_COLUMNS[place]));
            }
        }
        Ok(columns)
    }

    pub(super) fn motion(&self, a: &TriMesh, b: &TriMesh, duration: f64) -> Result<Motion> {
        let rotation = self.start_rotation()?;
        if (self.position, self.velocity, self.angular_velocity) == (None, None, None) {
            return Ok(approach(a, b, rotation, duration));
        }
        let vector = |name, given: Option<[f64; 3]>| checked(name, given.unwrap_or_default()).map(Vec3::from);
        let spin = vector("angular_velocity", self.angular_velocity)?;
        limits::TURN.check((spin.norm() * duration) as u64)?;
        let pose = Pose::new(vector("position", self.position)?, rotation);
        Ok(Motion::steady(pose, vector("velocity", self.velocity)?, spin))
    }

    fn start_rotation(&self) -> Result<Quat> {
        let xyzw = checked("rotation", self.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]))?;
        unit_quaternion(xyzw).map_err(|error| error.within("rotation"))
    }
}

fn checked<const N: usize>(name: &str, numbers: [f64; N]) -> Result<[f64; N]> {
    let check = |&number: &f64| Value::from(Data::Number(number)).number().map(drop);
    numbers.iter().try_for_each(check).map(|()| numbers).map_err(|error| error.within(name))
}

fn place_of(name: &str) -> Option<usize> {
    STATE_COLUMNS.iter().position(|known| known.eq_ignore_ascii_case(name))
}

fn read_row(sheet: &Sheet, row: usize, columns: &[Option<usize>]) -> Result<Course> {
    let mut state = STATE_COLUMNS.map(|name| if name == "qw" { 1.0 } else { 0.0 });
    for (place, &column) in columns.iter().enumerate() {
        let Some(column) = column else { continue };
        let cell = sheet.number(row, column).map_or(Data::Typed(sheet.cell(row, column).into()), Data::Number);
        state[place] = Value::from(cell).number().map_err(|error: Error| error.within(STATE_COLUMNS[place]))?;
    }
    let course = Course::from_row(state);
    course.start_rotation().map(|_| course)
}

/// Along -x from well clear of `a`, so aimed that a corner of `b` would pass through one of `a`, even if both are rings.
fn approach(a: &TriMesh, b: &TriMesh, rotation: Quat, duration: f64) -> Motion {
    let corners =
        |mesh: &TriMesh, rotation: Quat| mesh.triangles().flatten().map(|at| rotation * at).collect::<Vec<_>>();
    let (a, b) = (corners(a, Quat::identity()), corners(b, rotation));
    let bounds = [&a, &b].map(|corners| Aabb::of(corners.iter().copied()));
    let most_central = |corners: &[Vec3], center: Vec3| {
        let aside = |corner: &Vec3| (corner - center).yz().norm_squared();
        corners.iter().copied().min_by(|p, q| aside(p).total_cmp(&aside(q))).unwrap_or(center)
    };
    let mut position = most_central(&a, bounds[0].center()) - most_central(&b, bounds[1].center());
    let clearance = 0.5 * (bounds[0].size().norm() + bounds[1].size().norm());
    position.x = bounds[0].max.x - bounds[1].min.x + clearance;
    let travel = bounds[0].size().x + bounds[1].size().x + 2.0 * clearance;
    Motion::steady(Pose::new(position, rotation), Vec3::new(-travel / duration, 0.0, 0.0), Vec3::zeros())
}
