//! The solid that a mesh bounds, however carelessly its triangles were saved.

use super::interior::{Interior, Wall};
use super::nesting::{self, Shell};
use super::weld::{self, Face};
use super::winding::{Side, edges, orient, sides_of};
use crate::tuning::LEAST_SHELL_VOLUME;
use crate::{Aabb, MassProperties, TriMesh, Triangle};

/// What is irregular about a mesh, and the solid that it bounds in spite of that.
///
/// Equal vertices count as one, a repeated triangle counts once, and the winding needn't agree. A closed surface
/// that lies in matter is a cavity. Where two closed surfaces cross, the mass of their overlap counts twice.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// Vertices in use that are exactly where another is, or that close the mesh if rounding is set aside.
    pub welded_vertices: usize,
    /// Triangles with two corners in one place.
    pub collapsed_triangles: usize,
    /// Triangles with the same corners as an earlier one, in any order.
    pub repeated_triangles: usize,
    /// Edges shared by an odd number of triangles, such as those round a hole.
    pub open_edges: usize,
    /// Triangles of a closed mesh that face into its solid.
    pub inward_triangles: usize,
    /// Closed surfaces that are the outside of a lump of matter.
    pub pieces: usize,
    /// Closed surfaces that are the wall of a hollow.
    pub cavities: usize,
    /// The enclosed solid at density 1, or `None` if the mesh is open or encloses nothing.
    pub solid: Option<MassProperties>,
    /// The inside of that solid, if there is one.
    pub interior: Option<Interior>,
}

/// A triangle with its corners in ascending order, and how often the mesh has it wound that way and the other.
struct Copies {
    corners: Face,
    ascending: usize,
    descending: usize,
    /// The index in the mesh of one copy that is wound as [`Self::face`] is.
    index: u32,
}

impl Survey {
    /// Finds how the triangles hang together, and the solid that they bound.
    pub fn of(mesh: &TriMesh) -> Self {
        let (faces, equal) = weld::equal(mesh);
        let (exact, rim) = Self::of_welded(mesh, &faces, equal);
        if rim.is_empty() {
            return exact;
        }
        let (faces, close) = weld::close(mesh, &faces, rim.into_iter().flatten());
        let mended = (close > 0).then(|| Self::of_welded(mesh, &faces, equal + close).0);
        mended.filter(|mended| mended.solid.is_some()).unwrap_or(exact)
    }

    /// The survey, and the ends of each open edge.
    fn of_welded(mesh: &TriMesh, faces: &[Face], welded_vertices: usize) -> (Self, Vec<[u32; 2]>) {
        let proper = faces.iter().filter(|face| is_proper(face)).count();
        let distinct = count_copies(faces);
        let mut survey = Survey {
            welded_vertices,
            collapsed_triangles: faces.len() - proper,
            repeated_triangles: proper - distinct.len(),
            ..Survey::default()
        };
        // A repeat is either a slip of the exporter, or the two sides of a wall between solids that touch.
        let readings: [fn(&Copies) -> bool; 3] = [
            |_| true,
            |copies| copies.ascending != copies.descending,
            |copies| (copies.ascending + copies.descending) % 2 == 1,
        ];
        let mut first_rim = None;
        for keeps in readings.iter().take(if survey.repeated_triangles == 0 { 1 } else { 3 }) {
            let kept: Vec<&Copies> = distinct.iter().filter(|copies| keeps(copies)).collect();
            let faces: Vec<Face> = kept.iter().map(|copies| copies.face()).collect();
            let sides = sides_of(&faces);
            let rim: Vec<_> = edges(&sides).filter(|edge| edge.len() % 2 == 1).map(|edge| edge[0].ends()).collect();
            if rim.is_empty() && !faces.is_empty() {
                survey.fill(mesh, &kept, &sides);
                return (survey, rim);
            }
            first_rim.get_or_insert(rim);
        }
        let rim = first_rim.unwrap_or_default();
        (Survey { open_edges: rim.len(), ..survey }, rim)
    }

    /// Finds the solid within faces that have no open edge.
    fn fill(&mut self, mesh: &TriMesh, faces: &[&Copies], sides: &[Side]) {
        let Some((surface_of, flipped)) = orient(faces.len(), sides) else { return };
        let mut order: Vec<usize> = (0..faces.len()).collect();
        order.sort_by_key(|&face| surface_of[face]);
        let corners = |&face: &usize| {
            let [a, b, c] = faces[face].face().map(|index| mesh.vertices()[index as usize]);
            if flipped[face] { [a, c, b] } else { [a, b, c] }
        };
        let (mut shells, mut found) = (Vec::new(), Vec::new());
        for members in order.chunk_by(|&a, &b| surface_of[a] == surface_of[b]) {
            let triangles: Vec<Triangle> = members.iter().map(corners).collect();
            let bounds = Aabb::of(triangles.iter().flatten().copied());
            let within = MassProperties::enclosed(triangles.iter().copied(), bounds.center());
            if within.mass.abs() > LEAST_SHELL_VOLUME * bounds.size().norm().powi(3) {
                shells.push(Shell { triangles, bounds, volume: within.mass });
                found.push((members, within));
            }
        }
        let (mut parts, mut walls, weights) = (Vec::new(), vec![None; mesh.faces().len()], nesting::weights(&shells));
        for (shell, ((members, within), &weight)) in (0..).zip(found.into_iter().zip(&weights)) {
            let is_cavity = weight < 0;
            let reversed = (within.mass < 0.0) != is_cavity;
            self.inward_triangles += members.iter().filter(|&&face| flipped[face] != reversed).count();
            *(if is_cavity { &mut self.cavities } else { &mut self.pieces }) += 1;
            parts.push(within.scaled(f64::from(weight) * within.mass.signum()));
            for &face in members {
                walls[faces[face].index as usize] = Some(Wall { shell, flipped: flipped[face] });
            }
        }
        self.solid = Some(MassProperties::sum(&parts)).filter(|solid| solid.mass > 0.0);
        self.interior = self.solid.map(|_| Interior { walls, weights });
    }
}

impl Copies {
    /// The triangle, wound as most of its copies are.
    fn face(&self) -> Face {
        let [a, b, c] = self.corners;
        if self.ascending >= self.descending { [a, b, c] } else { [a, c, b] }
    }
}

fn is_proper([a, b, c]: &Face) -> bool {
    a != b && b != c && c != a
}

fn count_copies(faces: &[Face]) -> Vec<Copies> {
    let sorted = |(&[a, b, c], index): (&Face, u32)| {
        let mut corners = [a, b, c];
        corners.sort_unstable();
        (corners, u8::from(a < b) + u8::from(b < c) + u8::from(c < a) == 2, index)
    };
    let mut all: Vec<_> = faces.iter().zip(0..).filter(|(face, _)| is_proper(face)).map(sorted).collect();
    all.sort_unstable();
    let count = |equal: &[(Face, bool, u32)]| {
        let descending = equal.partition_point(|copy| !copy.1);
        let ascending = equal.len() - descending;
        let (corners, _, index) = equal[if ascending >= descending { descending } else { 0 }];
        Copies { corners, ascending, descending, index }
    };
    all.chunk_by(|a, b| a.0 == b.0).map(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec3;
    use rand::{RngExt, SeedableRng};

    /// A cube whose triangles face outwards.
    fn cube(center: [f64; 3], side: f64) -> Vec<Triangle> {
        let corner = |i: usize| Vec3::from(center) + Vec3::from([4, 2, 1].map(|bit| (i / bit % 2) as f64 - 0.5)) * side;
        let quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
    }

    fn reversed(triangles: &[Triangle]) -> Vec<Triangle> {
        triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
    }

    /// Surveys the triangles with every corner saved apart.
    fn survey(parts: &[Vec<Triangle>]) -> Survey {
        let vertices = parts.concat().concat();
        let faces = (0..vertices.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        Survey::of(&TriMesh::new(vertices, faces).unwrap())
    }

    fn assert_volume(parts: &[Vec<Triangle>], volume: f64) {
        let found = survey(parts).solid.expect("closed").mass;
        assert!((found - volume).abs() < 1e-9, "{found} is not {volume}");
    }

    #[test]
    fn a_hollow_cube_has_its_mass_whatever_the_winding_and_however_far_out() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for share in [0.0, 0.1, 0.5, 0.9, 1.0] {
            let center = [1e6, -2e6, 3e6];
            let mut triangles = [cube(center, 4.0), reversed(&cube(center, 2.0)), cube(center, 1.0)].concat();
            let flips = triangles.iter_mut().filter(|_| random.random_bool(share)).map(|t| t.swap(1, 2)).count();
            let found = survey(&[triangles]);
            assert_eq!((found.pieces, found.cavities, found.inward_triangles), (2, 1, flips));
            let solid = found.solid.unwrap();
            assert!((solid.mass - 57.0).abs() < 1e-9 && (solid.center - Vec3::from(center)).norm() < 1e-9);
            assert!((solid.inertia - crate::Mat3::identity() * (1024.0 - 32.0 + 1.0) / 6.0).norm() < 1e-9);
        }
    }

    #[test]
    fn repeats_and_slivers_add_nothing() {
        let one = cube([0.0; 3], 1.0);
        let [a, b, c] = one[0];
        let middle = (a + b) * 0.5;
        assert_volume(&[one.clone(), one.clone()], 1.0);
        assert_volume(&[one.clone(), reversed(&one)], 1.0);
        assert_volume(&[one.clone(), vec![one[3], [a, a, b]]], 1.0);
        assert_volume(&[one[1..].to_vec(), vec![[a, middle, c], [middle, b, c], [a, b, middle]]], 1.0);
    }

    #[test]
    fn solids_that_touch_or_stand_apart_add_up() {
        let first = cube([0.0; 3], 1.0);
        for center in [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0], [5.0, 0.0, 0.0]] {
            assert_volume(&[first.clone(), cube(center, 1.0)], 2.0);
        }
        assert_volume(&[first.clone(), reversed(&cube([1.0, 1.0, 0.0], 1.0))], 2.0);
        let mirrored =
            cube([-1.0, 0.0, 0.0], 1.0).iter().map(|t| t.map(|p| Vec3::new(p.x, -p.y, p.z))).collect::<Vec<_>>();
        assert_volume(&[first, reversed(&mirrored)], 2.0);
    }

    #[test]
    fn many_bubbles_are_all_cavities() {
        let bubble = |i: usize| cube([1, 10, 100].map(|step| (i / step % 10) as f64 - 4.5), 0.5);
        assert_volume(&[cube([0.0; 3], 11.0), (0..1000).flat_map(bubble).collect()], 1331.0 - 125.0);
    }

    #[test]
    fn a_cavity_in_the_overlap_of_two_lumps_is_taken_from_both() {
        let parts = [cube([0.0; 3], 4.0), cube([1.0; 3], 4.0), reversed(&cube([0.5; 3], 1.0))];
        assert_eq!((survey(&parts).pieces, survey(&parts).cavities), (2, 1));
        assert_volume(&parts, 2.0 * 63.0);
    }

    #[test]
    fn a_seam_that_is_only_rounding_is_closed_and_a_slit_is_not() {
        use std::f64::consts::{FRAC_PI_2, PI};
        // An octahedron as a script would make a globe, in which sin(π) and sin(2π) are not 0.
        let globe = |quarter: f64| {
            let at = |i: i32, j: i32| {
                let (round, down) = (f64::from(i) * quarter, f64::from(j) * 0.5 * PI);
                Vec3::new(down.sin() * round.cos(), down.sin() * round.sin(), down.cos())
            };
            let quad =
                |(i, j)| [[at(i, j), at(i, j + 1), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i + 1, j)]];
            (0..4).flat_map(|i| [(i, 0), (i, 1)]).flat_map(quad).collect::<Vec<_>>()
        };
        assert_volume(&[globe(FRAC_PI_2)], 4.0 / 3.0);
        assert_eq!(survey(&[globe(FRAC_PI_2 - 1e-6)]).solid, None);
    }

    #[test]
    fn holes_and_sheets_enclose_nothing() {
        let one = cube([0.0; 3], 1.0);
        let lidless = survey(&[one[..10].to_vec()]);
        assert_eq!((lidless.open_edges, lidless.solid), (4, None));
        assert_eq!(survey(&[one[..2].to_vec(), reversed(&one[..2])]).solid, None);
    }
}
