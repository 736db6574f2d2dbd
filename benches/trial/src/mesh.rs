//! The scenes' meshes.

use std::array::from_fn;
use std::f64::consts::TAU;

/// A closed surface, wound anticlockwise as seen from the side that bodies are on.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<[f64; 3]>,
    /// Indices into `vertices`.
    pub faces: Vec<[u32; 3]>,
    /// The same solid as convex hulls, for an engine that does better with those. It is empty if there is no solid.
    pub pieces: Vec<Vec<[f64; 3]>>,
}

impl Mesh {
    /// Rolling ground about the origin, with `cells` squares of 1 m along each side.
    pub fn hills(cells: usize) -> Self {
        let (points, centred) = (cells as u32 + 1, |place: u32| f64::from(place) - 0.5 * cells as f64);
        let spots = (0..points * points).map(|i| [centred(i / points), centred(i % points)]);
        let corners = (0..points * (points - 1)).filter(|i| (i + 1) % points > 0);
        let faces = corners.flat_map(|i| [[i, i + points, i + points + 1], [i, i + points + 1, i + 1]]).collect();
        Self { vertices: spots.map(|[x, y]| [x, y, Self::height(x, y)]).collect(), faces, pieces: Vec::new() }
    }

    /// That of [`Self::hills`] at its vertices.
    pub fn height(x: f64, y: f64) -> f64 {
        libm::sin(0.5 * x) * libm::cos(0.5 * y)
    }

    /// A ring of 480 triangles about z, with these radii of its centre line and its tube.
    pub fn ring(radius: f64, tube: f64) -> Self {
        const SEGMENTS: u32 = 24;
        const SIDES: u32 = 10;
        let cells = (0..SEGMENTS).flat_map(|segment| (0..SIDES).map(move |side| (segment, side)));
        let angle = |part: u32, whole: u32| libm::sincos(TAU * f64::from(part) / f64::from(whole));
        let vertex = |(segment, side)| {
            let ((y, x), (up, out)) = (angle(segment, SEGMENTS), angle(side, SIDES));
            [x * (radius + tube * out), y * (radius + tube * out), tube * up]
        };
        let at = |segment: u32, side: u32| segment % SEGMENTS * SIDES + side % SIDES;
        let quads = cells.clone().map(|(i, j)| [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]);
        let vertices: Vec<[f64; 3]> = cells.map(vertex).collect();
        let piece = |i| (0..SIDES).flat_map(|j| [at(i, j), at(i + 1, j)]).map(|k| vertices[k as usize]).collect();
        Self { pieces: (0..SEGMENTS).map(piece).collect(), ..Self::of_quads(vertices, quads) }
    }

    /// A cube about the origin that faces inwards.
    pub fn cage(half: f64) -> Self {
        let corner = |bits: u32| from_fn(|axis| if bits >> axis & 1 == 1 { half } else { -half });
        let walls = |axis: u32| {
            let [w, u, v] = from_fn(|turn| 1 << ((axis + turn as u32) % 3));
            [[0, u, u + v, v], [w, w + v, w + u + v, w + u]]
        };
        Self::of_quads((0..8).map(corner).collect(), (0..3).flat_map(walls))
    }

    fn of_quads(vertices: Vec<[f64; 3]>, quads: impl Iterator<Item = [u32; 4]>) -> Self {
        Self { vertices, faces: quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(), pieces: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn volume(mesh: &Mesh) -> f64 {
        let cone = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|index| mesh.vertices[index as usize]);
            (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>()
        };
        mesh.faces.iter().map(cone).sum::<f64>() / 6.0
    }

    #[test]
    fn a_ring_faces_out_and_a_cage_faces_in() {
        let section = 5.0 * 0.02 * 0.02 * (TAU / 10.0).sin();
        assert!((volume(&Mesh::ring(0.1, 0.02)) - section * 24.0 * 0.1 * (TAU / 24.0).sin()).abs() < 1e-15);
        assert_eq!(volume(&Mesh::cage(1.0)), -8.0);
    }
}
