//! Whole meshes on straight vertex paths, against every pair of their parts.

use crate::shapes::{pose, seeded, sheet, torus, vector};
use crate::twin::{feature_distance, triangle_distance};
use carom_geometry::{TriMesh, Vec3};
use carom_narrowphase::ccd::{self, CcdError, DeformingMesh, Feature, MeshImpact, Step};
use rand_pcg::Pcg64;

struct Cloth {
    faces: Vec<[u32; 3]>,
    places: [Vec<Vec3>; 2],
    mesh: DeformingMesh,
}

impl Cloth {
    /// The mesh is made in one shape, then placed elsewhere and shaken, so that its tree has to be refitted.
    fn new(rng: &mut Pcg64, shape: &TriMesh, centers: [Vec3; 2], shakes: [f64; 2]) -> Self {
        let place = pose(rng, 0.3);
        let places = [0, 1].map(|end| -> Vec<Vec3> {
            shape.vertices().iter().map(|&p| place.to_world(p) + centers[end] + vector(rng, shakes[end])).collect()
        });
        let mut mesh = DeformingMesh::new(shape.vertices(), shape.faces()).unwrap();
        mesh.set_step(&places[0], &places[1]).unwrap();
        Self { faces: shape.faces().to_vec(), places, mesh }
    }

    fn step<const N: usize>(&self, indices: [u32; N]) -> Step<[Vec3; N]> {
        let [before, after] = self.places.each_ref().map(|places| indices.map(|i| places[i as usize]));
        Step::new(before, after)
    }

    /// The feature as a triangle, which may be only a line or a point.
    fn feature_at(&self, feature: Feature, time: f64) -> [Vec3; 3] {
        let indices = match feature {
            Feature::Vertex(i) => [i; 3],
            Feature::Edge([i, j]) => [i, j, j],
            Feature::Face(face) => self.faces[face as usize],
        };
        indices.map(|i| self.places[0][i as usize].lerp(&self.places[1][i as usize], time))
    }
}

/// Returns whether there was an impact after the start.
fn agree(found: Option<MeshImpact>, truth: Option<f64>, [a, b]: [&Cloth; 2], seed: usize) -> bool {
    assert_eq!(found.is_some(), truth.is_some(), "seed {seed}");
    found.zip(truth).is_some_and(|(found, truth)| {
        let (time, [first, second]) = (found.impact().time(), found.features());
        assert!((time - truth).abs() < 1e-9, "seed {seed}: {time} for {truth}");
        let (first, second) = (a.feature_at(first, time), b.feature_at(second, time));
        let gap = if time == 0.0 { triangle_distance(&first, &second) } else { feature_distance(&first, &second) };
        assert!(gap < 1e-10, "seed {seed}: {gap:e}");
        !found.impact().at_start()
    })
}

#[test]
fn two_meshes_meet_when_their_first_two_triangles_do() {
    let mut hits = 0;
    for seed in 0..150 {
        let rng = &mut seeded(seed);
        let (heading, shake) = (vector(rng, [2.0, 100.0, 0.7][seed % 3]), [0.0, 0.3][seed % 2]);
        let a = Cloth::new(rng, &torus(5), [Vec3::zeros(); 2], [0.0, shake]);
        let b = Cloth::new(rng, &sheet(1 + seed as u32 % 4), [heading, -heading], [0.0, shake]);
        let pairs = a.faces.iter().flat_map(|&p| b.faces.iter().map(move |&q| (p, q)));
        let times = pairs.filter_map(|(p, q)| ccd::triangles(a.step(p), b.step(q)).unwrap()).map(|found| found.time());
        let truth = times.reduce(f64::min);
        agree(b.mesh.first_impact(&a.mesh), truth, [&b, &a], seed);
        hits += usize::from(agree(a.mesh.first_impact(&b.mesh), truth, [&a, &b], seed));
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn a_mesh_meets_itself_when_two_parts_that_are_not_joined_do() {
    let (mut hits, mut misses) = (0, 0);
    for seed in 0..150 {
        let (rng, shape) = (&mut seeded(seed), if seed % 2 == 0 { sheet(4) } else { torus(5) });
        let shakes = [[0.0, 0.05], [0.0, 0.5], [0.02, 0.3], [0.2, 0.2], [0.0, 1.0]][seed % 5];
        let cloth = Cloth::new(rng, &shape, [Vec3::zeros(), Vec3::x() * 50.0], shakes);
        let parts = |&[p, q, r]: &[u32; 3]| [[p; 3], [q; 3], [r; 3], [p, q, q], [q, r, r], [r, p, p]];
        let pairs =
            cloth.faces.iter().flat_map(parts).flat_map(|part| cloth.faces.iter().map(move |&face| (part, face)));
        let free = pairs.filter(|(part, face)| !part.iter().any(|vertex| face.contains(vertex)));
        let impacts = free.filter_map(|(part, face)| ccd::triangles(cloth.step(part), cloth.step(face)).unwrap());
        let truth = impacts.map(|found| found.time()).reduce(f64::min);
        hits += usize::from(agree(cloth.mesh.first_self_impact(), truth, [&cloth; 2], seed));
        misses += usize::from(truth.is_none());
    }
    assert!(hits > 30 && misses > 30, "{hits} hits, {misses} misses");
}

#[test]
fn a_bad_step_is_refused_and_changes_nothing() {
    let shape = sheet(1);
    let (flat, floor) = (shape.vertices(), DeformingMesh::new(shape.vertices(), shape.faces()).unwrap());
    let raised = |height: f64| flat.iter().map(|p| p + Vec3::z() * height).collect::<Vec<_>>();
    let mut cloth = floor.clone();
    cloth.set_step(&raised(1.0), &raised(-1.0)).unwrap();
    let found = cloth.first_impact(&floor);
    assert_eq!(cloth.set_step(flat, &flat[1..]), Err(CcdError::VertexCount { expected: 4, given: 3 }));
    assert_eq!(cloth.set_step(flat, &raised(f64::NAN)), Err(CcdError::NotFinite(0)));
    assert!(found.is_some() && cloth.first_impact(&floor) == found);
    assert_eq!(DeformingMesh::new(flat, &[[0, 1, 2], [0, 1, 4]]).unwrap_err(), CcdError::BadIndex(1));
    let empty = DeformingMesh::new(&[], &[]).unwrap();
    assert_eq!([empty.first_impact(&floor), floor.first_impact(&empty), empty.first_self_impact()], [None; 3]);
}
