//! The bodies round the cloth: cushions, pockets, and the space where a ball is off the table.
//!
//! A cushion is a slab that stands clear of the cloth, so that the lower edge of its face is the nose. Under it and a
//! little further back is a skirt, which stops whatever is too small to meet the nose. Behind it is the wooden rail,
//! and within that the back of the pockets. All are boxes and discs, whose gaps to a ball have closed forms.

use crate::table::Cut;
use crate::{Error, Pocket, Preset, Table};
use carom_geometry::turn;
use carom_world::{Body, Material, Part, Shape, Sink, Vec3};
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

type Point = [f64; 2];

/// From the nose to the wood, in metres. It is also the radius of a round jaw.
const CUSHION_WIDTH: f64 = 0.05;
/// From the nose to the outside of the wood.
const RAIL_WIDTH: f64 = 0.13;
/// Of the back of a pocket.
const BACK_THICKNESS: f64 = 0.02;
/// From the nose up to the top of the cushion.
const FACE_HEIGHT: f64 = 0.008;
/// How far the skirt is behind the nose, over the nose's height. A ball meets the nose at no more than about 45
/// degrees before it meets the skirt, which is too little to wedge it.
const SKIRT_SETBACK: f64 = 0.17;
/// A ball that comes down further behind a nose than this, in metres, is off the table.
const POINT_OF_NO_RETURN: f64 = 0.075;
/// In metres: further than a ball can be sent.
const FAR: f64 = 1e6;
/// In metres: a ball that is higher than this above the cloth flies over a hole. It is just over the least hop.
const FLYING: f64 = 0.0025;
/// The layer of a pocket's upper part, which takes any body but a ball.
pub(crate) const ABOVE_HOLES: u64 = 1 << 63;
/// A cushion's parts from this one on belong to its pockets.
pub(crate) const FIRST_JAW_PART: u32 = 3;

/// How a cushion ends at a pocket.
#[derive(Clone, Copy)]
enum Jaw {
    /// A flat face that turns away from the nose by this many radians.
    Straight(f64),
    Round,
}

/// The shape of a corner pocket or a side pocket. Lengths are in metres.
#[derive(Clone, Copy)]
struct Mouth {
    jaw: Jaw,
    /// Where the noses' lines meet the pocket's axis, how far along each the cushion ends.
    setback: f64,
    /// From there, how far out along the axis the cloth ends.
    fall: f64,
    /// Of the round hole in the slate.
    radius: f64,
}

impl Table {
    fn jaw_of(&self, cut: Cut, usual_angle: f64) -> Jaw {
        match cut.jaw_angle {
            None if self.preset == Preset::Snooker => Jaw::Round,
            angle => Jaw::Straight((180.0 - angle.unwrap_or(usual_angle)).to_radians()),
        }
    }

    fn corner_mouth(&self) -> Mouth {
        let (width, cut) = (self.corner_pocket, self.corner_cut);
        let (jaw, radius) = (self.jaw_of(cut, 142.0), cut.hole_radius.unwrap_or(0.6 * width));
        if matches!(jaw, Jaw::Round) {
            let setback = (width + 2.0 * CUSHION_WIDTH) * FRAC_1_SQRT_2 - CUSHION_WIDTH;
            let narrowest = (CUSHION_WIDTH - setback) * FRAC_1_SQRT_2;
            return Mouth { jaw, setback, fall: narrowest + cut.shelf.unwrap_or(0.1 * width), radius };
        }
        // The usual shelf, from the line between the points to the fall, is a third of the mouth.
        let fall = cut.shelf.map_or(-width / 6.0, |shelf| shelf - 0.5 * width);
        Mouth { jaw, setback: width / SQRT_2, fall, radius }
    }

    /// Its shelf is measured from the noses' line.
    fn side_mouth(&self) -> Mouth {
        let (width, cut) = (self.side_pocket, self.side_cut);
        let (jaw, radius) = (self.jaw_of(cut, 104.0), cut.hole_radius.unwrap_or(0.55 * width));
        let (setback, shelf) = match jaw {
            Jaw::Round => (0.5 * width + CUSHION_WIDTH, 0.5 * CUSHION_WIDTH),
            Jaw::Straight(_) => (0.5 * width, 0.06 * width),
        };
        Mouth { jaw, setback, fall: cut.shelf.unwrap_or(shelf), radius }
    }

    /// The pockets on the left from the head to the foot, and then those on the right.
    pub fn pockets(&self) -> impl Iterator<Item = Pocket> + use<> {
        const POCKETS: [(&str, Point); 6] = [
            ("head-left-pocket", [-1.0, 1.0]),
            ("left-side-pocket", [0.0, 1.0]),
            ("foot-left-pocket", [1.0, 1.0]),
            ("head-right-pocket", [-1.0, -1.0]),
            ("right-side-pocket", [0.0, -1.0]),
            ("foot-right-pocket", [1.0, -1.0]),
        ];
        let Self { length, width, ball_radius, corner_pocket, side_pocket, .. } = *self;
        // A ball along either cushion passes over a corner's target, just clear of the nose.
        let corner = (self.corner_mouth(), corner_pocket, FRAC_1_SQRT_2, -1.1 * ball_radius);
        let side = (self.side_mouth(), side_pocket, 1.0, 0.0);
        POCKETS.into_iter().take(if self.has_pockets() { 6 } else { 0 }).map(move |(name, [x, y])| {
            let (Mouth { fall, radius, .. }, mouth, slant, target) = if x == 0.0 { side } else { corner };
            let beyond = |out: f64| [x * (0.5 * length + out), y * (0.5 * width + out)];
            Pocket { name, center: beyond((fall + radius) * slant), radius, mouth, target: beyond(target) }
        })
    }

    /// How far behind the noses the pockets' backs are. A ball that touches one is over its hole, and not off the
    /// table.
    fn back_depth(&self) -> f64 {
        let (corner, side) = (self.corner_mouth(), self.side_mouth());
        let in_corner = (corner.fall + 1.9 * corner.radius) * FRAC_1_SQRT_2;
        let center = in_corner.min(side.fall + 1.7 * side.radius).min(0.97 * POINT_OF_NO_RETURN);
        (center + self.ball_radius).max(CUSHION_WIDTH)
    }

    /// Whether a ball's centre may be put over this point. The cushions have their own say.
    pub(crate) fn has_cloth_at(&self, [x, y]: Point) -> bool {
        let is_over = |hole: Pocket| (x - hole.center[0]).powi(2) + (y - hole.center[1]).powi(2) <= hole.radius.powi(2);
        self.size().is_none_or(|[length, width]| {
            let beyond = (x.abs() - 0.5 * length).max(y.abs() - 0.5 * width);
            // No hole reaches further in than its mouth is wide.
            beyond < -self.corner_pocket || beyond < CUSHION_WIDTH && !self.pockets().any(is_over)
        })
    }

    fn top(&self) -> f64 {
        self.cushion_height + FACE_HEIGHT
    }

    fn skirt_setback(&self) -> f64 {
        (SKIRT_SETBACK * self.cushion_height).min(0.5 * CUSHION_WIDTH)
    }

    pub(crate) fn cushions(&self) -> Result<Vec<Body>, Error> {
        let Some([x, y]) = self.size().map(|size| size.map(|side| 0.5 * side)) else { return Ok(Vec::new()) };
        let [corner, side] = [self.corner_mouth(), self.side_mouth()].map(|it| self.has_pockets().then_some(it));
        // Each runs with the cloth on its right.
        let mut runs =
            vec![("head-cushion", [[-x, -y], [-x, y]], [corner; 2]), ("foot-cushion", [[x, y], [x, -y]], [corner; 2])];
        if self.has_pockets() {
            runs.extend([
                ("head-left-cushion", [[-x, y], [0.0, y]], [corner, side]),
                ("foot-left-cushion", [[0.0, y], [x, y]], [side, corner]),
                ("head-right-cushion", [[0.0, -y], [-x, -y]], [side, corner]),
                ("foot-right-cushion", [[x, -y], [0.0, -y]], [corner, side]),
            ]);
        } else {
            runs.push(("left-cushion", [[-x, y], [x, y]], [None; 2]));
            runs.push(("right-cushion", [[x, -y], [-x, -y]], [None; 2]));
        }
        runs.into_iter().map(|(name, ends, mouths)| Ok(self.cushion(ends, mouths)?.name(name))).collect()
    }

    /// The cushion along the line between two points, which are the axes of its pockets, or corners with none.
    fn cushion(&self, [from, to]: [Point; 2], mouths: [Option<Mouth>; 2]) -> Result<Body, Error> {
        let (origin, along) = (Vec3::new(from[0], from[1], 0.0), Vec3::new(to[0] - from[0], to[1] - from[1], 0.0));
        let (length, along) = (along.norm(), along.normalize());
        let (line, skirt) = (Line { origin, along, out: Vec3::z().cross(&along) }, self.skirt_setback());
        let span = |inset: &dyn Fn(Option<Mouth>) -> f64| [inset(mouths[0]), length - inset(mouths[1])];
        let nose = span(&|mouth| mouth.map_or(-CUSHION_WIDTH, |mouth| mouth.setback));
        let under = span(&|mouth| mouth.map_or(-CUSHION_WIDTH, |mouth| mouth.setback + mouth.jaw.mitre(skirt)));
        let wood = span(&|mouth| mouth.map_or(-RAIL_WIDTH, Mouth::wood_setback));

        let mut parts = vec![
            line.block(nose, [0.0, CUSHION_WIDTH], [self.cushion_height, self.top()])?.name("nose"),
            line.block(under, [skirt, CUSHION_WIDTH], [0.0, self.cushion_height])?.name("skirt"),
            line.block(wood, [CUSHION_WIDTH, RAIL_WIDTH], [0.0, self.top()])?.name("rail"),
        ];
        for ((mouth, end), onward) in mouths.into_iter().zip(nose).zip([-along, along]) {
            if let Some(Mouth { jaw, .. }) = mouth {
                parts.extend(self.jaw(jaw, Line { origin: origin + along * end, along: onward, ..line })?);
            }
        }
        if self.has_pockets() {
            // It runs on to meet its neighbours: at the axis of a side pocket, and behind a corner.
            let (depth, is_corner) = (self.back_depth(), [from, to].map(|[x, _]| x != 0.0));
            let [before, after] = is_corner.map(|is_corner| if is_corner { depth } else { 0.0 });
            let back = line.block([-before, length + after], [depth, depth + BACK_THICKNESS], [0.0, self.top()])?;
            parts.push(back.name("back").material(self.back_material()));
        }
        Ok(Body::stationary(Shape::compound(parts)?).material(self.cushion_material()))
    }

    /// The slab and the skirt of a jaw, where the nose ends at the start of `line`.
    fn jaw(&self, jaw: Jaw, line: Line) -> Result<[Part; 2], Error> {
        let layer = |setback: f64, [bottom, top]: [f64; 2]| match jaw {
            Jaw::Round => {
                let center = line.origin + line.out * CUSHION_WIDTH + Vec3::z() * (0.5 * (bottom + top));
                Ok(Part::new(Shape::cylinder(CUSHION_WIDTH - setback, top - bottom)?).position(center))
            }
            Jaw::Straight(angle) => {
                let (sin, cos) = libm::sincos(angle);
                let face =
                    Line { along: line.along * cos + line.out * sin, out: line.out * cos - line.along * sin, ..line };
                face.block(
                    [jaw.mitre(setback), CUSHION_WIDTH / sin],
                    [setback, CUSHION_WIDTH * cos + setback],
                    [bottom, top],
                )
            }
        };
        Ok([
            layer(0.0, [self.cushion_height, self.top()])?.name("jaw").material(self.jaw_material()),
            layer(self.skirt_setback(), [0.0, self.cushion_height])?.name("skirt"),
        ])
    }

    /// A body drops when its centre is over a hole, unless it is high enough to strike the rim from above. A ball must
    /// be down on the cloth, so one that hops in meets the pocket's back, and may be out again before it has come down.
    pub(crate) fn sinks(&self, largest_radius: f64) -> Result<Vec<Body>, Error> {
        let rim = (self.top() + 0.5 * self.ball_radius).max(1.5 * self.ball_radius);
        let sink = |Pocket { name, center: [x, y], radius, .. }| {
            let up_to = |height: f64| Shape::cylinder(radius, 2.0 * height).map(Part::new);
            let parts = vec![up_to(largest_radius + FLYING)?, up_to(rim)?.layers(ABOVE_HOLES)];
            Ok(Body::sink(Sink::Pocket, Shape::compound(parts)?).position([x, y, 0.0]).name(name))
        };
        self.pockets().map(sink).collect()
    }

    /// All round the table, up to where the largest ball would sit on the rail.
    pub(crate) fn surroundings(&self, largest_radius: f64) -> Result<Option<Body>, Error> {
        let Some([length, width]) = self.size() else { return Ok(None) };
        let beyond = |(out, side): (Vec3, f64)| {
            let line = Line { origin: out * (0.5 * side), along: out.cross(&Vec3::z()), out };
            line.block([-FAR, FAR], [POINT_OF_NO_RETURN, FAR], [-1.0, self.top() + 1.25 * largest_radius])
        };
        let sides = [(Vec3::x(), length), (-Vec3::x(), length), (Vec3::y(), width), (-Vec3::y(), width)];
        let parts = sides.into_iter().map(beyond).collect::<Result<Vec<_>, _>>()?;
        Ok(Some(Body::sink(Sink::OffTable, Shape::compound(parts)?).name("off-table")))
    }
}

pub(crate) fn cloth(material: Material) -> Result<Body, Error> {
    Ok(Body::stationary(Shape::plane([0.0, 0.0, 1.0])?).material(material).name("cloth"))
}

impl Jaw {
    /// How much shorter the two faces are at this distance behind the nose.
    fn mitre(self, setback: f64) -> f64 {
        match self {
            Self::Straight(angle) => setback * libm::tan(0.5 * angle),
            Self::Round => 0.0,
        }
    }
}

impl Mouth {
    /// Where the wood ends, which is where the jaw meets it.
    fn wood_setback(self) -> f64 {
        match self.jaw {
            Jaw::Straight(angle) => self.setback - CUSHION_WIDTH / libm::tan(angle),
            Jaw::Round => self.setback - 0.5 * CUSHION_WIDTH,
        }
    }
}

/// Level axes that follow a nose.
#[derive(Clone, Copy)]
struct Line {
    origin: Vec3,
    along: Vec3,
    /// Away from the cloth.
    out: Vec3,
}

impl Line {
    /// The box between two values on each axis.
    fn block(self, along: [f64; 2], out: [f64; 2], up: [f64; 2]) -> Result<Part, Error> {
        let [low, high] = [0, 1].map(|end| Vec3::new(along[end], out[end], up[end]));
        let (middle, size) = (0.5 * (low + high), high - low);
        let center = self.origin + self.along * middle.x + self.out * middle.y + Vec3::z() * middle.z;
        // A box that is square to the table isn't turned, which would round its faces' places.
        let part = match (self.along.x, self.along.y) {
            (_, 0.0) => Part::new(Shape::cuboid(size)?),
            (0.0, _) => Part::new(Shape::cuboid(size.yxz())?),
            (x, y) => Part::new(Shape::cuboid(size)?).rotation(turn(Vec3::z() * libm::atan2(y, x))),
        };
        Ok(part.position(center))
    }
}
