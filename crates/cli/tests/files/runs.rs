//! Runs, and the files that they write.

use super::{DROP, Folder, assert_near, changed, finished, hash, parquet_lines};
use carom_io::{ErrorKind, Result, Watch};
use carom_run::{RunFiles, RunOptions, Simulation};
use carom_scene::{Scene, Stop};

fn sampled(scene: &Scene, folder: &Folder, name: &str, fps: f64) -> Result<Simulation> {
    let (mut simulation, files) =
        (Simulation::start(scene)?, RunFiles { trajectory: Some(folder.path(name)), ..Default::default() });
    simulation.run_to_files(RunOptions { fps: Some(fps), verify: false }, &files, &Watch::new())?;
    Ok(simulation)
}

fn column(csv: &str, place: usize) -> Vec<f64> {
    csv.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().parse().unwrap()).collect()
}

#[test]
fn samples_follow_the_parabolas_and_change_nothing() {
    let folder = Folder::new();
    let scene = folder.scene(DROP);
    assert_eq!(sampled(&scene, &folder, "a.csv", 30.0).unwrap().summary().hash, hash(&scene));
    let csv = folder.read("a.csv");
    assert!(csv.starts_with("time,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n"));
    assert_eq!(column(&csv, 0), (0..=45).map(|n| f64::from(n) / 30.0).collect::<Vec<_>>());
    for (time, z) in column(&csv, 0).into_iter().zip(column(&csv, 4)) {
        assert_near([z], [if time < 1.0 { 5.5 - 5.0 * time * time } else { 0.5 + 5.0 * (time - 1.0) * (2.0 - time) }]);
    }
    sampled(&scene, &folder, "a.parquet", 30.0).unwrap();
    assert_eq!(parquet_lines(folder.path("a.parquet")), csv.lines().skip(1).collect::<Vec<_>>());
}

#[test]
fn samples_do_not_change_the_steps_of_discrete_detection() {
    let folder = Folder::new();
    let scene = changed(&folder.scene(DROP), &[("world.detection", "discrete"), ("world.dt", "0.07")]);
    assert_eq!(sampled(&scene, &folder, "a.csv", 50.0).unwrap().summary().hash, hash(&scene));
    assert_near([column(&folder.read("a.csv"), 4)[25]], [4.25]);
}

#[test]
fn a_run_stops_at_contact_or_at_rest() {
    let folder = Folder::new();
    let scene = changed(&folder.scene(DROP), &[("world.duration", "100")]);
    let touched = sampled(&changed(&scene, &[("world.stop", "contact")]), &folder, "a.csv", 2.5).unwrap();
    let (summary, contact) = (touched.summary(), touched.summary().contact.unwrap());
    assert_eq!((summary.stopped, contact.a, contact.b), (Stop::Contact, "floor", Some("ball")));
    assert_near([summary.time, summary.bodies[0].velocity[2]], [1.0, -10.0]);
    assert_eq!(column(&folder.read("a.csv"), 0), [0.0, 0.4, 0.8]);

    let rested = finished(&changed(&scene, &[("world.stop", "rest")])).unwrap();
    assert!(rested.stopped() == Stop::Rest && (2.9..5.0).contains(&rested.world().time()));
}

#[test]
fn a_snapshot_carries_on_bit_for_bit_but_only_in_its_own_scene() {
    let folder = Folder::new();
    let (scene, files) = (folder.scene(DROP), RunFiles { save: Some(folder.path("half")), ..Default::default() });
    let mut first = Simulation::start(&changed(&scene, &[("world.duration", "1.2")])).unwrap();
    first.run_to_files(RunOptions::default(), &files, &Watch::new()).unwrap();
    let mut second = Simulation::load(&scene, &folder.path("half")).unwrap();
    second.run(RunOptions::default(), &mut [], &Watch::new()).unwrap();
    assert_eq!((second.summary().hash, second.summary().impacts), (hash(&scene), 1));

    for (change, cause) in
        [(("bodies.ball.name", "b"), "another scene"), (("world.duration", "1"), "past the scene's end")]
    {
        assert!(
            Simulation::load(&changed(&scene, &[change]), &folder.path("half")).unwrap_err().cause().contains(cause)
        );
    }
}

#[test]
fn verifying_checks_every_step() {
    let mut simulation = Simulation::start(&changed(&Folder::new().scene(DROP), &[("world.dt", "0.2")])).unwrap();
    simulation.run(RunOptions { fps: None, verify: true }, &mut [], &Watch::new()).unwrap();
    assert_eq!(simulation.summary().verify.map(|found| (found.checks, found.breaches)), Some((8, 0)));
}

#[test]
fn a_run_that_fails_leaves_the_old_file_and_no_other() {
    let (folder, watch) = (Folder::new(), Watch::new());
    let files = RunFiles { trajectory: Some(folder.write("a.csv", "old")), ..Default::default() };
    watch.cancel();
    let error = Simulation::start(&folder.scene(DROP))
        .unwrap()
        .run_to_files(RunOptions::default(), &files, &watch)
        .unwrap_err();
    assert_eq!((error.kind(), folder.read("a.csv")), (ErrorKind::Cancelled, "old".into()));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn too_many_steps_or_samples_are_refused() {
    let folder = Folder::new();
    let scene = folder.scene(DROP);
    assert!(
        Simulation::start(&changed(&scene, &[("world.dt", "1e-10")])).unwrap_err().cause().contains("steps in a run")
    );
    assert!(sampled(&scene, &folder, "a.csv", 1e9).unwrap_err().cause().contains("samples in a trajectory"));
}

#[test]
fn the_nut_spins_down_its_bolt_with_little_drag() {
    let nut = Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes/nut.toml")).unwrap();
    let simulation = finished(&changed(&nut, &[("world.duration", "1.5")])).unwrap();
    let summary = simulation.summary();
    // With no loss at all, a thread of this pitch would give it about 18 rad/s by now. A normal that is borrowed from
    // another part of the thread holds it to 4.
    assert!((-18.0..-8.0).contains(&summary.bodies[0].angular_velocity[2]), "{:?}", summary.bodies[0]);
    assert_eq!(summary.stats.time_lost, 0.0);
}
