//! Single triangles.

use crate::Vec3;

/// A triangle's three corners.
pub type Triangle = [Vec3; 3];

/// The point of the segment from `p` to `q` that is closest to `point`.
#[inline]
pub fn point_on_segment(p: Vec3, q: Vec3, point: Vec3) -> Vec3 {
    let edge = q - p;
    let (along, length) = ((point - p).dot(&edge), edge.norm_squared());
    match along {
        ..=0.0 => p,
        _ if along >= length => q,
        _ => p + edge * (along / length),
    }
}

/// The point of the triangle that is closest to `point`. The triangle may have no area.
#[inline]
pub fn point_on_triangle(&[p, q, r]: &Triangle, point: Vec3) -> Vec3 {
    let normal = (q - p).cross(&(r - p));
    let mut closest: Option<Vec3> = None;
    for (from, to) in [(p, q), (q, r), (r, p)] {
        if (to - from).cross(&(point - from)).dot(&normal) <= 0.0 {
            let on_edge = point_on_segment(from, to, point);
            if closest.is_none_or(|other| (on_edge - point).norm_squared() < (other - point).norm_squared()) {
                closest = Some(on_edge);
            }
        }
    }
    closest.unwrap_or_else(|| point - normal * (normal.dot(&(point - p)) / normal.norm_squared()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closest_points_are_found_over_the_face_an_edge_and_a_corner() {
        let triangle = [Vec3::zeros(), Vec3::x(), Vec3::y()];
        assert_eq!(point_on_triangle(&triangle, Vec3::new(0.25, 0.5, 3.0)), Vec3::new(0.25, 0.5, 0.0));
        assert_eq!(point_on_triangle(&triangle, Vec3::new(1.0, 1.0, 1.0)), Vec3::new(0.5, 0.5, 0.0));
        assert_eq!(point_on_triangle(&triangle, Vec3::new(2.0, -1.0, 0.0)), Vec3::x());
        assert_eq!(point_on_triangle(&[Vec3::zeros(), Vec3::x(), -Vec3::x()], Vec3::y()), Vec3::zeros());
    }
}
