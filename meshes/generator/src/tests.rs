use crate::{MODELS, files, models, thread};
use carom_geometry::{Survey, TriMesh};
use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::{query, shape};
use std::f64::consts::{PI, TAU};

#[test]
fn the_committed_files_are_what_the_generator_makes() {
    for (path, text) in files() {
        let committed = std::fs::read_to_string(&path).unwrap();
        assert!(committed.lines().eq(text.lines()), "{} is stale: run carom-meshes", path.display());
    }
}

#[test]
fn all_but_the_shells_are_closed_and_face_outward() {
    for model in &MODELS {
        let mesh = (model.make)();
        let closed = !["funnel", "sheet"].contains(&model.name);
        assert_eq!(Survey::of(&mesh).solid.is_some(), closed, "{}", model.name);
        let signed_volume: f64 = mesh.triangles().map(|[a, b, c]| a.dot(&b.cross(&c))).sum();
        assert!(!closed || signed_volume > 0.0, "{} is inside out", model.name);
        assert!(mesh.triangles().all(|[a, b, c]| (b - a).cross(&(c - a)).norm() > 1e-8), "{}", model.name);
    }
}

#[test]
fn the_torus_has_nearly_the_volume_of_a_smooth_one() {
    let share = Survey::of(&models::torus()).solid.unwrap().mass / (TAU * 0.1 * PI * 0.02 * 0.02);
    assert!((0.94..1.0).contains(&share), "{share}");
}

fn for_parry(mesh: &TriMesh) -> shape::TriMesh {
    let vertices = mesh.vertices().iter().map(|v| Vector::new(v.x, v.y, v.z)).collect();
    shape::TriMesh::new(vertices, mesh.faces().to_vec()).unwrap()
}

#[test]
fn the_nut_screws_along_the_bolt_further_off_than_its_skin_and_cannot_slide() {
    let skin = 0.01 * thread::nut().bounds().size().norm();
    let (bolt, nut) = (for_parry(&thread::bolt()), for_parry(&thread::nut()));
    let gap = |turns: f64, slide: f64| {
        let pose = Pose::new(Vector::Z * (turns * thread::PITCH + slide), Vector::Z * (turns * TAU));
        query::distance(&Pose::IDENTITY, &bolt, &pose, &nut).unwrap().distance
    };
    for turns in (0..20).map(|step| 2.0 + 0.317 * f64::from(step)) {
        assert!(gap(turns, 0.0) > skin.max(0.002), "{} after {turns} turns", gap(turns, 0.0));
        assert!(gap(turns, -0.006) < 1e-9);
    }
}
