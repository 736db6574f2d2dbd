//! Holds hulls against brute force in whole numbers, and against closed forms.

use carom_geometry::{Hull, HullError, Quat, Vec3, turn};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::f64::consts::{PI, TAU};

fn vector(rng: &mut Pcg64) -> Vec3 {
    Vec3::from_fn(|_, _| rng.random_range(-1.0..1.0))
}

fn single(point: Vec3) -> Vec3 {
    point.map(|x| f64::from(x as f32))
}

/// The hull of points with small whole coordinates, on which f64 is exact.
struct Twin {
    /// Each side's outward normal, in lowest terms, and its height along that.
    planes: Vec<(Vec3, f64)>,
    volume: f64,
}

impl Twin {
    /// Tries every three points as a side, and every two points of a side as an edge.
    fn of(repeated: &[Vec3]) -> Self {
        let firsts = repeated.iter().enumerate().filter(|(index, point)| !repeated[..*index].contains(point));
        let points: Vec<Vec3> = firsts.map(|(_, &point)| point).collect();
        let pairs = || points.iter().flat_map(|p| points.iter().map(move |q| (p, q))).filter(|(p, q)| p != q);
        let (mut planes, mut volume) = (Vec::new(), 0.0);
        for (a, (b, c)) in points.iter().flat_map(|a| pairs().map(move |pair| (a, pair))) {
            let normal = (b - a).cross(&(c - a));
            if normal == Vec3::zeros() || points.iter().any(|point| normal.dot(&(point - a)) > 0.0) {
                continue;
            }
            let normal = normal / normal.iter().fold(0.0, |divisor, x| common_divisor(divisor, x.abs()));
            if !planes.contains(&(normal, normal.dot(a))) {
                planes.push((normal, normal.dot(a)));
                let in_side = |point: &&Vec3| normal.dot(&(*point - a)) == 0.0;
                let is_edge = |p: &Vec3, q: &Vec3| {
                    points.iter().filter(in_side).all(|r| {
                        let left = (q - p).cross(&(r - p)).dot(&normal);
                        left > 0.0 || left == 0.0 && (r - p).dot(&(r - q)) <= 0.0
                    })
                };
                let edges = pairs().filter(|(p, q)| in_side(p) && in_side(q) && is_edge(p, q));
                volume += edges.map(|(p, q)| a.dot(&p.cross(q))).sum::<f64>();
            }
        }
        Self { planes, volume: volume / 6.0 }
    }
}

fn common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { common_divisor(b, a % b) }
}

/// How far a ray from a point behind all the planes goes.
fn exit(planes: impl Iterator<Item = (Vec3, f64)>, from: Vec3, direction: Vec3) -> f64 {
    let ahead = planes.filter(|(normal, _)| normal.dot(&direction) > 0.0);
    ahead.map(|(normal, height)| (height - normal.dot(&from)) / normal.dot(&direction)).fold(f64::INFINITY, f64::min)
}

#[test]
fn coplanar_collinear_repeated_and_rounded_points_give_the_hull_of_brute_force() {
    let mut solids = 0;
    for seed in 0..1500 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (count, reach) = (rng.random_range(4..28), [(); 3].map(|()| rng.random_range(1..5)));
        let whole: Vec<_> = (0..count).map(|_| Vec3::from_fn(|i, _| rng.random_range(0..=reach[i]).into())).collect();
        let twin = Twin::of(&whole);
        if twin.volume == 0.0 {
            assert_eq!(Hull::new(&whole).err(), Some(HullError::Flat), "seed {seed}");
            continue;
        }
        solids += 1;

        // Each way to save the points: whether they are turned, how far out they are, and their precision.
        let (turned, far, precision) = match seed % 5 {
            0 => (false, 0.0, f64::EPSILON),
            1 => (true, 0.0, f64::EPSILON),
            2 => (true, 1e8, f64::EPSILON),
            3 => (true, 0.0, f64::from(f32::EPSILON)),
            _ => (true, 3.0, f64::from(f32::EPSILON)),
        };
        let scale = libm::pow(10.0, rng.random_range(-25.0..25.0));
        let (rotation, shift) = (if turned { turn(vector(rng) * 3.0) } else { Quat::identity() }, vector(rng) * far);
        let placed = |point: Vec3| (rotation * point + shift) * scale;
        let saved = |&point: &Vec3| if precision > f64::EPSILON { single(placed(point)) } else { placed(point) };
        let points: Vec<_> = whole.iter().map(saved).collect();
        let (hull, rounding) = (Hull::new(&points).unwrap(), precision * (8.0 + far));

        assert!((hull.mass().mass / scale.powi(3) - twin.volume).abs() < 100.0 * rounding, "seed {seed}");
        assert!(hull.vertices().iter().all(|vertex| points.contains(vertex)), "seed {seed}");
        for (normal, corner) in hull.planes() {
            assert!(points.iter().all(|point| normal.dot(&(point - corner)) < 1e-14 * scale), "seed {seed}");
        }
        let middle = whole.iter().sum::<Vec3>() / whole.len() as f64;
        for direction in (0..20).map(|_| vector(rng).normalize()) {
            let highest = points.iter().map(|point| direction.dot(point)).fold(f64::NEG_INFINITY, f64::max);
            assert!((hull.height(direction) - highest).abs() < 1e-14 * (8.0 + far) * scale, "seed {seed}");
            let planes = hull.planes().map(|(normal, corner)| (normal, normal.dot(&(corner - placed(middle)))));
            let found = exit(planes, Vec3::zeros(), rotation * direction) / scale;
            let expected = exit(twin.planes.iter().copied(), middle, direction);
            assert!((found - expected).abs() < 100.0 * rounding, "seed {seed}: {found} is not {expected}");
        }

        // Whichever vertex rounding has raised highest, each side is offered whole.
        assert_eq!(hull.faces().len(), twin.planes.len(), "seed {seed}");
        for (normal, height) in twin.planes {
            let face = hull.face_towards(rotation * normal);
            assert!((face.normal - rotation * normal.normalize()).norm() < 100.0 * rounding, "seed {seed}");
            let corner = |i: usize| hull.vertices()[face.corners[i % face.corners.len()] as usize];
            for (point, _) in points.iter().zip(&whole).filter(|(_, whole)| normal.dot(whole) == height) {
                let beyond = |i| (corner(i + 1) - corner(i)).cross(&face.normal).normalize().dot(&(point - corner(i)));
                assert!((0..face.corners.len()).all(|i| beyond(i) < 100.0 * rounding * scale), "seed {seed}");
            }
        }
    }
    assert!(solids > 1400, "{solids}");
}

#[test]
fn a_finely_divided_plate_or_rod_has_six_faces_however_it_is_turned_and_rounded() {
    for (seed, sides) in (0..60).zip([[1.0, 1.0, 1.0], [1.0, 2.0, 0.01], [1.0, 0.02, 0.02]].into_iter().cycle()) {
        let (sides, rotation) = (Vec3::from(sides), turn(vector(&mut Pcg64::seed_from_u64(seed)) * 3.0));
        let point = |i: i32| Vec3::from([1, 9, 81].map(|step| f64::from(i / step % 9) / 8.0)).component_mul(&sides);
        let hull = Hull::new(&(0..729).map(|i| single(rotation * point(i))).collect::<Vec<_>>()).unwrap();
        assert!(hull.faces().iter().map(|face| face.corners.len()).eq([4; 6]), "seed {seed}: {:?}", hull.faces());
        assert!((hull.thickness() - sides.min()).abs() < 1e-6, "seed {seed}");
    }
}

/// Among them are the shapes that cost Quickhull the square of their number if it takes the points in a poor order.
#[test]
fn a_hundred_thousand_points_on_a_round_solid_have_its_volume() {
    const COUNT: u32 = 100_000;
    let round = |turns: f64, radius: f64, z: f64| {
        let (sin, cos) = libm::sincos(TAU * turns);
        Vec3::new(radius * cos, radius * sin, z)
    };
    let share = |i: u32| (f64::from(i) + 0.5) / f64::from(COUNT);
    let sphere = |i: u32| {
        let z = 2.0 * share(i) - 1.0;
        round(f64::from(i) * 0.5 * (5f64.sqrt() - 1.0), (1.0 - z * z).sqrt(), z)
    };
    let cylinder = |i: u32| round(share(i / 2 * 2), 1.0, f64::from(i % 2));
    let cone = |i: u32| if i == 0 { Vec3::z() } else { round(share(i), 1.0, 0.0) };
    let tube = |i: u32| {
        single(turn(Vec3::repeat(1.0)) * round(share(i / 4 * 4), [1.0, 0.9][i as usize / 2 % 2], f64::from(i % 2)))
    };
    // Two circles, each through the other's middle.
    let oloid = |i: u32| match round(share(i), 1.0, 0.0) {
        point if i.is_multiple_of(2) => point,
        point => point.xzy() + Vec3::x(),
    };
    let shapes: [(&dyn Fn(u32) -> Vec3, _, _); 5] = [
        (&sphere, 4.0 / 3.0 * PI, 1e-3),
        (&cylinder, PI, 1e-8),
        (&cone, PI / 3.0, 1e-8),
        (&tube, PI, 1e-6),
        (&oloid, 3.052_418_468, 1e-7),
    ];
    for (point, volume, error) in shapes {
        let hull = Hull::new(&(0..COUNT).map(point).collect::<Vec<_>>()).unwrap();
        assert!((hull.mass().mass - volume).abs() < error, "{} is not {volume}", hull.mass().mass);
    }
}

#[test]
fn a_foil_has_a_hull_and_a_turned_plane_has_none() {
    let rng = &mut Pcg64::seed_from_u64(0);
    for rotation in (0..50).map(|_| turn(vector(rng) * 3.0)) {
        let slab = |thickness: f64| {
            let point = |i: i32| Vec3::new(f64::from(i % 5), f64::from(i / 5 % 5), f64::from(i / 25) * thickness);
            Hull::new(&(0..50).map(|i| rotation * point(i)).collect::<Vec<_>>())
        };
        let foil = slab(1e-8).unwrap();
        assert!((foil.mass().mass / 16e-8 - 1.0).abs() < 1e-6 && (foil.thickness() / 1e-8 - 1.0).abs() < 1e-6);
        assert!(slab(1e-11).is_ok());
        assert_eq!(slab(0.0).err(), Some(HullError::Flat));
    }
}

#[test]
fn corners_that_were_saved_many_times_with_different_rounding_make_one_box() {
    for seed in 0..100 {
        let (rng, noise) = (&mut Pcg64::seed_from_u64(seed), [1e-300, 1e-15, 1e-12, 1e-7][seed as usize % 4]);
        let corner = |i: i32| Vec3::from([1, 2, 4].map(|step| f64::from(i / step % 2)));
        let hull = Hull::new(&(0..200).map(|i| corner(i) + vector(rng) * noise).collect::<Vec<_>>()).unwrap();
        assert!((hull.mass().mass - 1.0).abs() < 1e-14 + 6.0 * noise, "seed {seed}");
        assert!(hull.faces().iter().map(|face| face.corners.len()).eq([4; 6]), "seed {seed}");
    }
}
