//! Parts as CAD programs save them: turned, rounded, and made of shells that overlap.

use crate::zoo::{at, pose, quilt, seeded, vector};
use carom::{Axis, Body, Bsp, Pose, Quat, Settings, Shape, TriMesh, Vec3, World};
use std::f64::consts::TAU;

type Triangles = Vec<[Vec3; 3]>;

/// The points as an STL file has them.
fn turned_and_rounded(points: &[Vec3], rotation: Quat) -> Vec<Vec3> {
    points.iter().map(|point| (rotation * point).map(|x| f64::from(x as f32))).collect()
}

fn mass(shape: &Shape) -> f64 {
    let mut world = World::default();
    let id = world.add(Body::dynamic(shape.clone())).unwrap();
    world.body(id).unwrap().mass()
}

#[test]
fn the_hull_of_the_nut_has_its_mass_and_stops_rays_however_it_is_turned() {
    let lines = include_str!("../../../../meshes/nut.obj").lines().filter_map(|line| line.strip_prefix("v "));
    let points: Vec<_> = lines.map(|line| Vec3::from_iterator(line.split(' ').map(|x| x.parse().unwrap()))).collect();
    // It is a hexagon 0.17 m across its flats and 0.06 m high, and its file has five decimals.
    let upright = Shape::hull(&points).unwrap();
    assert!((mass(&upright) - 1000.0 * 0.75f64.sqrt() * 0.17 * 0.17 * 0.06).abs() < 3e-4);
    for seed in 0..20 {
        let rng = &mut seeded(seed);
        let rotation = pose(rng, 1.0).rotation;
        let turned = Shape::hull(&turned_and_rounded(&points, rotation)).unwrap();
        assert!((mass(&turned) / mass(&upright) - 1.0).abs() < 1e-6);
        for _ in 0..100 {
            let (origin, aim) = (vector(rng, 1.0).normalize(), vector(rng, 0.025));
            let cast = |shape: &Shape, rotation: Quat| {
                let query = shape.query(Pose::new(Vec3::zeros(), rotation)).unwrap();
                query.cast_ray(origin, aim - origin, 2.0).unwrap().unwrap()
            };
            let (hit, expected) = (cast(&turned, rotation.inverse()), cast(&upright, Quat::identity()));
            assert!((hit.distance - expected.distance).abs() < 1e-6, "{hit:?} is not {expected:?}");
            assert!((hit.normal - expected.normal).norm() < 1e-3, "{hit:?} is not {expected:?}");
        }
    }
}

#[test]
fn turned_and_rounded_cubes_of_98_points_stack_as_plain_ones_do() {
    let lattice = (0..125).map(|i| Vec3::from([1, 5, 25].map(|step| f64::from(i / step % 5) / 4.0 - 0.5)));
    let points: Vec<_> = lattice.filter(|point| point.amax() == 0.5).collect();
    for seed in 0..10 {
        let rng = &mut seeded(seed);
        let mut worlds = [World::default(), World::default()];
        for world in &mut worlds {
            world.add(Body::stationary(Shape::plane(Vec3::z()).unwrap())).unwrap();
        }
        for level in 0..5 {
            let (rotation, aside) = (pose(rng, 1.0).rotation, vector(rng, 0.1));
            let place = [aside.x, aside.y, 0.501 + 1.001 * f64::from(level)];
            let rounded = Shape::hull(&turned_and_rounded(&points, rotation)).unwrap();
            assert!((mass(&rounded) - 1000.0).abs() < 1e-3);
            worlds[0].add(Body::dynamic(rounded).position(place).rotation(rotation.inverse())).unwrap();
            worlds[1].add(Body::dynamic(Shape::cuboid([1.0; 3]).unwrap()).position(place)).unwrap();
        }
        for world in &mut worlds {
            (0..120).for_each(|_| world.step(1.0 / 60.0).unwrap());
        }
        for (rounded, plain) in worlds[0].bodies().zip(worlds[1].bodies()).skip(1) {
            let apart = (rounded.state().pose.position - plain.state().pose.position).norm();
            assert!(rounded.is_asleep() && apart < 1e-3, "{:?} is not {:?}", rounded.state(), plain.state());
        }
    }
}

#[test]
fn coaxial_cylinders_part_by_the_shortest_way() {
    let rod = Shape::cylinder(0.25, 2.0).unwrap();
    for (along, depth) in [(0.0, 0.5), (0.1, 0.5), (1.4, 0.5), (1.7, 0.3)] {
        let found = rod.query(Pose::default()).unwrap().overlapping(&rod, at([0.0, 0.0, along])).unwrap();
        assert!((found[0].distance + depth).abs() < 1e-9, "{along}: {found:?}");

        let mut world = World::new(Settings::default().gravity(Vec3::zeros())).unwrap();
        world.add(Body::stationary(rod.clone())).unwrap();
        let id = world
            .add(Body::dynamic(rod.clone()).position([0.0, 0.0, along]).lock([Axis::Rx, Axis::Ry, Axis::Rz]))
            .unwrap();
        (0..300).for_each(|_| world.step(1.0 / 60.0).unwrap());
        let eased = (world.body(id).unwrap().state().pose.position - Vec3::z() * along).norm();
        assert!((eased - depth).abs() < 0.05, "{along}: eased out by {eased}");
    }
}

/// A box whose triangles face outwards.
fn block(min: [f64; 3], max: [f64; 3]) -> Triangles {
    let corner = |bits: usize| Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] });
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

fn cube(low: f64, high: f64) -> Triangles {
    block([low; 3], [high; 3])
}

fn in_cube(point: Vec3, low: f64, high: f64) -> bool {
    low < point.min() && point.max() < high
}

fn inside_out(triangles: &[[Vec3; 3]]) -> Triangles {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

fn mesh(triangles: &[[Vec3; 3]]) -> TriMesh {
    let faces = (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    TriMesh::new(triangles.concat(), faces).unwrap()
}

/// Holds points and traces within 3 m of the origin to the `truth`, with the mesh as given and inside out.
#[track_caller]
fn assert_solid(shells: &[Triangles], truth: impl Fn(Vec3) -> bool) {
    for triangles in [shells.concat(), inside_out(&shells.concat())] {
        let (shape, bsp) = (Shape::mesh(mesh(&triangles)).unwrap(), Bsp::new(mesh(&triangles)).unwrap());
        let (query, rng) = (shape.query(Pose::default()).unwrap(), &mut seeded(0));
        for round in 0..2000 {
            let from = vector(rng, 3.0);
            assert_eq!((query.contains(from), bsp.contains(from)), (Ok(truth(from)), Ok(truth(from))), "{from:?}");
            // A trace that ends on one of the BSP's planes is left to the mesh's tree, so half of them do.
            let mut to = vector(rng, 3.0);
            if round % 2 == 0 {
                to.x = triangles[round / 2 % triangles.len()][0].x;
            }
            let hit = bsp.trace(from, to).unwrap().map(|hit| hit.fraction);
            let changed = |fraction: f64| truth(from.lerp(&to, fraction)) != truth(from);
            let mut before = (1..=50).map(|i| (hit.unwrap_or(1.0) - 1e-9) * f64::from(i) / 50.0);
            assert!(!before.any(changed) && hit.is_none_or(|hit| changed(hit + 1e-9)), "{from:?} {to:?} {hit:?}");
        }
    }
}

#[test]
fn shells_that_overlap_are_solid_whichever_way_each_faces() {
    let either = |point| in_cube(point, -2.0, 1.0) || in_cube(point, -1.0, 2.0);
    assert_solid(&[cube(-2.0, 1.0), cube(-1.0, 2.0)], either);
    assert_solid(&[cube(-2.0, 1.0), inside_out(&cube(-1.0, 2.0))], either);
    assert_solid(&[block([-2.0; 3], [1.0, 2.0, 2.0]), block([-1.0, -2.0, -2.0], [2.0; 3])], |p| in_cube(p, -2.0, 2.0));
}

#[test]
fn repeated_and_miswound_triangles_change_no_inside() {
    let mut miswound = cube(-2.0, 2.0);
    miswound.iter_mut().step_by(3).for_each(|triangle| triangle.swap(0, 1));
    for extra in [Vec::new(), miswound.clone(), inside_out(&miswound), miswound[3..6].to_vec()] {
        assert_solid(&[miswound.clone(), extra], |point| in_cube(point, -2.0, 2.0));
    }
}

#[test]
fn cavities_are_empty_where_they_overlap_and_where_lumps_do() {
    let hollows = [cube(-2.5, 2.5), inside_out(&cube(-2.0, 1.0)), cube(-1.0, 2.0)];
    assert_solid(&hollows, |p| in_cube(p, -2.5, 2.5) && !in_cube(p, -2.0, 1.0) && !in_cube(p, -1.0, 2.0));
    let shared = [cube(-2.5, 2.0), cube(-2.0, 2.5), inside_out(&cube(-1.5, 1.5)), cube(-1.0, 1.0)];
    let lumps = |point| in_cube(point, -2.5, 2.0) || in_cube(point, -2.0, 2.5);
    assert_solid(&shared, |p| lumps(p) && !in_cube(p, -1.5, 1.5) || in_cube(p, -1.0, 1.0));
}

#[test]
fn a_lump_that_reaches_into_a_cavity_is_solid_there() {
    let shells = [cube(-2.0, 2.0), inside_out(&cube(-1.5, 1.5)), cube(0.0, 2.5)];
    assert_solid(&shells, |p| in_cube(p, -2.0, 2.0) && !in_cube(p, -1.5, 1.5) || in_cube(p, 0.0, 2.5));
}

#[test]
fn a_spoke_with_both_ends_sunk_in_a_rim_is_no_cavity() {
    // The rim's section is a square on its corner, and so is its plan.
    let rim = quilt(4, true, |u, v| {
        let out = 2.0 + 0.9 * (TAU * v).cos();
        [out * (TAU * u).cos(), out * (TAU * u).sin(), 0.9 * (TAU * v).sin()]
    });
    let mut spoke = block([-1.7, -0.3, -0.3], [1.7, 0.3, 0.3]);
    // With an end's triangle first, no point that is tried on the spoke is in the open.
    spoke.reverse();
    let shells = [rim.triangles().collect(), spoke];
    let in_rim = |p: Vec3| (p.x.abs() + p.y.abs() - 2.0).abs() + p.z.abs() < 0.9;
    assert_solid(&shells, |p| in_rim(p) || p.x.abs() < 1.7 && p.yz().amax() < 0.3);
    let weigh = |triangles: &[[Vec3; 3]]| mass(&Shape::mesh(mesh(triangles)).unwrap());
    assert!((weigh(&shells.concat()) - weigh(&shells[0]) - weigh(&shells[1])).abs() < 1e-9);
}

#[test]
fn one_shell_that_passes_through_itself_is_solid_there() {
    // A ring that goes twice round its axis, and is wider on one lap than on the other.
    let coil = quilt(24, true, |u, v| {
        let out = 2.0 + 0.2 * (TAU * u).cos() + 0.8 * (TAU * v).cos();
        [out * (2.0 * TAU * u).cos(), out * (2.0 * TAU * u).sin(), 0.8 * (TAU * v).sin()]
    });
    let (shape, bsp) = (Shape::mesh(coil.clone()).unwrap(), Bsp::new(coil).unwrap());
    for point in (0..40).map(f64::from).map(|angle| Vec3::new(2.0 * angle.cos(), 2.0 * angle.sin(), 0.1)) {
        assert_eq!((shape.query(Pose::default()).unwrap().contains(point), bsp.contains(point)), (Ok(true), Ok(true)));
    }
}

#[test]
fn a_trace_along_the_floor_of_a_room_stops_at_its_wall() {
    let room = Bsp::new(mesh(&[cube(-3.0, 3.0), cube(-2.0, 2.0)].concat())).unwrap();
    for z in [-2.0, 2.0] {
        let hit = room.trace([0.3, 0.1, z], [4.0, 0.1, z]).unwrap().unwrap();
        assert!((hit.point.x - 2.0).abs() < 1e-12, "{hit:?}");
    }
}
