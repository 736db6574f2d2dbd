//! What a point is inside.

use super::target::{Target, padded};
use super::{Place, Query, ray};
use crate::error::finite;
use crate::{Aabb, Error, Vec3};
use carom_geometry::Frame;
use carom_narrowphase::pair::Form;

impl<B: Copy> Query<'_, B> {
    /// Every part that has the point inside it. A closed mesh has an inside for this query, and an open one has none.
    /// A point on a surface may get either answer, but one on a seam between tiles is inside.
    pub fn containing(&self, point: impl Into<Vec3>) -> Result<Vec<Place<B>>, Error> {
        let (point, mut places) = (finite("point", point.into())?, Vec::new());
        self.visit(&padded(Aabb::of([point])), |target| places.extend(place_of(target, target.pose.to_local(point))));
        Ok(places)
    }

    /// Whether the point is inside anything. See [`Self::containing`].
    pub fn contains(&self, point: impl Into<Vec3>) -> Result<bool, Error> {
        Ok(!self.containing(point)?.is_empty())
    }
}

fn place_of<B: Copy>(target: &Target<B>, point: Vec3) -> Option<Place<B>> {
    let (geometry, dot) = (&target.leaf.geometry, Aabb::of([point]));
    if !geometry.bounds().contains(&dot) {
        return None;
    }
    let piece = match (geometry.form(), &target.leaf.outline) {
        (_, Some(outline)) => in_polygon(outline, point).then_some(0),
        (Form::Solid(solid), _) => ray::contains(solid, point).then_some(0),
        (Form::Mesh(mesh), _) => mesh.contains(point).then_some(0),
        (Form::Union(solids), _) => {
            let mut found = None;
            geometry.tree().near_box(&dot, &Frame::IDENTITY, 0.0, |index| {
                found = found.or(ray::contains(&solids[index as usize], point).then_some(index));
            });
            found
        }
    };
    piece.map(|piece| Place { triangle: None, ..target.place(piece, point) })
}

/// Whether a ray from the point along +x crosses an odd number of sides. Each side has its lower end and not its
/// upper, so a corner on the ray counts once where the outline passes through, and evenly where it turns back.
fn in_polygon(corners: &[[f64; 2]], point: Vec3) -> bool {
    let crosses = |(&[x0, y0], &[x1, y1]): (&[f64; 2], &[f64; 2])| {
        let left_of_side = (x1 - x0) * (point.y - y0) > (y1 - y0) * (point.x - x0);
        (y0 > point.y) != (y1 > point.y) && left_of_side == (y1 > y0)
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).filter(|&side| crosses(side)).count() % 2 == 1
}
