//! A concave prism as convex ones.

use crate::error::{finite, require};
use crate::{Aabb, Error, Vec3};
use carom_geometry::{Hull, Solid};
use carom_midphase::{Tree, near_pairs};
use std::collections::BTreeMap;

/// Twice the area of a triangle, above zero if it runs anticlockwise.
fn turn(p: Vec3, q: Vec3, r: Vec3) -> f64 {
    (q - p).cross(&(r - p)).z
}

pub(super) fn convex_pieces(points: &[[f64; 2]], height: f64) -> Result<Vec<Solid>, Error> {
    require(points.len() <= 100_000, "the number of a prism's points", "at most 100,000", points.len() as f64)?;
    let mut corners =
        points.iter().map(|&[x, y]| finite("points", Vec3::new(x, y, 0.0))).collect::<Result<Vec<_>, _>>()?;
    corners.dedup();
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    if let Some(near) = crossing(&corners) {
        return Err(Error::Invalid(format!(
            "the prism's outline crosses itself, after the point [{}, {}]",
            near.x, near.y
        )));
    }
    let flat: Vec<[f64; 2]> = corners.iter().map(|corner| [corner.x, corner.y]).collect();
    let mut triangles: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat.iter().copied(), &[], &mut triangles);
    earcut::refine(&mut triangles, &flat);

    let raised = |polygon: Vec<u32>| {
        let polygon: Vec<_> = polygon.into_iter().map(|index| corners[index as usize]).collect();
        Hull::prism(&polygon, height).map(|hull| Solid::Hull(Box::new(hull)))
    };
    let solids: Vec<Solid> = merge(&corners, &triangles).into_iter().filter_map(raised).collect();
    if solids.is_empty() {
        return Err(Error::Invalid("a prism needs at least three points that don't lie on one line".into()));
    }
    Ok(solids)
}

/// The start of a side that crosses another.
fn crossing(corners: &[Vec3]) -> Option<Vec3> {
    let side = |index: u32| [corners[index as usize], corners[(index as usize + 1) % corners.len()]];
    let tree = Tree::of_boxes(&(0..corners.len() as u32).map(|index| Aabb::of(side(index))).collect::<Vec<_>>());
    let mut found = None;
    near_pairs(&tree, &tree, &carom_geometry::Frame::IDENTITY, 0.0, |i, j| {
        let ([p, q], [r, s]) = (side(i), side(j));
        if turn(p, q, r) * turn(p, q, s) < 0.0 && turn(r, s, p) * turn(r, s, q) < 0.0 {
            found.get_or_insert(p);
        }
    });
    found
}

/// Hertel and Mehlhorn's method: drops each diagonal whose two polygons are still convex as one.
fn merge(corners: &[Vec3], triangles: &[u32]) -> Vec<Vec<u32>> {
    let bend = |[p, q, r]: [u32; 3]| turn(corners[p as usize], corners[q as usize], corners[r as usize]);
    // For each directed side, the corner before it and the corner after it in its polygon.
    let mut around = BTreeMap::<[u32; 2], [u32; 2]>::new();
    for &[p, q, r] in triangles.as_chunks().0 {
        let [q, r] = if bend([p, q, r]) < 0.0 { [r, q] } else { [q, r] };
        around.extend([([p, q], [r, r]), ([q, r], [p, p]), ([r, p], [q, q])]);
    }
    for [p, q] in around.keys().copied().filter(|[p, q]| p < q).collect::<Vec<_>>() {
        let (Some(&[before_p, after_q]), Some(&[before_q, after_p])) = (around.get(&[p, q]), around.get(&[q, p]))
        else {
            continue;
        };
        let joints = [[before_p, p, after_p], [before_q, q, after_q]];
        if joints.iter().all(|&joint| bend(joint) >= 0.0) {
            around.remove(&[p, q]);
            around.remove(&[q, p]);
            for [before, corner, after] in joints {
                around.entry([before, corner]).and_modify(|ends| ends[1] = after);
                around.entry([corner, after]).and_modify(|ends| ends[0] = before);
            }
        }
    }
    let mut polygons = Vec::new();
    while let Some(mut side) = around.keys().next().copied() {
        let mut polygon = Vec::new();
        while let Some([_, next]) = around.remove(&side) {
            polygon.push(side[0]);
            side = [side[1], next];
        }
        polygons.push(polygon);
    }
    polygons
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notched_square_keeps_its_volume_in_either_winding() {
        let mut notch = vec![[0., -2.], [3., -2.], [3., 2.], [0., 2.], [0., 1.], [2., 1.], [2., -1.], [0., -1.]];
        for _ in 0..2 {
            let pieces = convex_pieces(&notch, 0.5).unwrap();
            let volume: f64 = pieces.iter().map(|piece| piece.mass().unwrap().mass).sum();
            assert!((volume - 4.0).abs() < 1e-12 && pieces.len() <= 4);
            notch.reverse();
        }
    }

    #[test]
    fn crossed_and_flat_outlines_are_refused() {
        let message = |points: &[[f64; 2]]| convex_pieces(points, 1.0).unwrap_err().to_string();
        assert!(message(&[[0., 0.], [1., 1.], [1., 0.], [0., 1.]]).contains("crosses itself"));
        assert!(message(&[[0., 0.], [1., 1.], [2., 2.]]).contains("one line"));
        assert!(message(&[]).contains("three points"));
    }
}
