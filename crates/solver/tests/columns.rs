//! The direct solver against closed forms, on columns that iterations would never finish.

use carom_geometry::Vec3;
use carom_solver::{Constraint, Contact, Effort, Point, Report, Solver, SolverBody, Substep, Twist};

const PRECISION: f64 = 1e-6;

/// Unit cubes of these masses, from the bottom up, after 1 s of `gravity`. They can't turn.
fn column(masses: &[f64], gravity: Vec3, lid_speed: Option<f64>) -> (Solver, Report) {
    let (mut solver, mut contacts) = (Solver::default(), Vec::new());
    solver.add_body(SolverBody { driven: true, ..SolverBody::default() });
    for (height, mass) in (1..).zip(masses) {
        let (position, inverse_mass) = (Vec3::z() * f64::from(height), Vec3::repeat(1.0 / mass));
        solver.add_body(SolverBody { position, acceleration: gravity, inverse_mass, ..SolverBody::default() });
    }
    if let Some(speed) = lid_speed {
        let twist = Twist { velocity: Vec3::z() * speed, spin: Vec3::zeros() };
        solver.add_body(SolverBody { driven: true, twist, ..SolverBody::default() });
    }
    for upper in 1..solver.bodies().len() as u32 {
        let corner = |[x, y]: [f64; 2]| Point::over_face(Vec3::new(x, y, -0.5), Vec3::z(), 0.0);
        let points = [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]].map(corner);
        // The floor is the most slippery.
        let friction = if upper == 1 { 0.2 } else { 0.8 };
        contacts.push(Contact { points, friction, ..Contact::on_face(Vec3::z(), [true; 2]) });
        let key = [upper - 1, 0];
        solver.add_constraint(Constraint { bodies: [upper - 1, upper], points: 4, resists_turning: false, key });
    }
    let effort = Effort {
        precision: PRECISION,
        tolerable: f64::INFINITY,
        iterations: [30; 2],
        direct_precision: PRECISION,
        direct_steps: 50,
        direct_budget: [usize::MAX; 2],
    };
    let report = solver.substep(
        &Substep { length: 1.0, push_share: 0.0, exact: true, rough: false, steadies: false, stops_short: false },
        &effort,
        &contacts,
    );
    (solver, report)
}

/// Light cubes under one a thousand times as heavy.
fn loaded(count: usize) -> Vec<f64> {
    (1..=count).map(|place| if place == count { 1000.0 } else { 1.0 }).collect()
}

#[test]
fn each_contact_of_a_column_bears_the_weight_above_it() {
    // The longer two are solved in f32, and the longest in two regions.
    for masses in [10, 100, 700].map(loaded) {
        let (solver, _) = column(&masses, Vec3::new(0.1, 0.0, -1.0), None);
        for index in 0..masses.len() as u32 {
            let (above, found) = (masses[index as usize..].iter().sum::<f64>(), solver.impulses(index, 1.0));
            assert!((found.total() / above - 1.0).abs() < 2e-2, "{found:?} under {above}");
            assert!((found.friction.iter().sum::<Vec3>().x / above + 0.1).abs() < 2e-3, "{found:?} under {above}");
            assert!(solver.velocities(index + 1).last.velocity.norm() < 2e-2);
        }
    }
}

#[test]
fn a_column_that_friction_cannot_hold_slides_as_one_at_coulombs_rate() {
    let (solver, _) = column(&loaded(20), Vec3::new(0.3, 0.4, -1.0), None);
    for body in 1..=20 {
        assert!((solver.velocities(body).last.velocity - Vec3::new(0.18, 0.24, 0.0)).norm() < 5e-3);
    }
}

#[test]
fn a_column_in_a_press_is_not_called_solved() {
    let (solver, report) = column(&loaded(5), -Vec3::z(), Some(-1.0));
    assert!(report.residual > 0.1 && solver.impulses(0, 1.0).total() < 1e5, "{report:?}");
}
