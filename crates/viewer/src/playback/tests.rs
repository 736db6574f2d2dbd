use super::*;
use crate::camera::{Pixel, Viewport};
use carom_io::Watch;
use carom_run::{RunOptions, Simulation};
use carom_scene::Assets;
use serde_json::{Value, json};

fn scene(document: Value) -> Scene {
    Scene::from_json(&document, ".".as_ref(), Assets::default()).unwrap()
}

/// A ball that meets the floor after 1 s, and a crate that tumbles and comes to rest.
fn drop_scene(detection: &str) -> Scene {
    scene(json!({
        "world": { "gravity": [0, 0, -10], "duration": 12, "detection": detection },
        "bodies": [
            { "shape": { "type": "plane" } },
            { "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "position": [0, 0, 5.5], "restitution": 0.9 },
            { "name": "crate", "shape": { "type": "box", "size": [1, 2, 3] }, "position": [9, 0, 12],
              "angular_velocity": [1, 2, 3] },
        ],
    }))
}

fn seek(playback: &mut Playback, time: f64) {
    while playback.time() != time {
        playback.approach(time).unwrap();
    }
}

fn states(playback: &Playback) -> Vec<BodyState> {
    playback.figures().map(|figure| figure.state).collect()
}

fn camera_on(playback: &Playback) -> Camera {
    let mut camera = Camera::new(playback.angles(), Viewport::whole(Pixel::new(800.0, 600.0)));
    camera.frame(&playback.sights());
    camera
}

#[test]
fn scrubbing_shows_the_bits_of_an_unbroken_run() {
    for scene in ["continuous", "discrete"].map(drop_scene) {
        let mut scrubbed = Playback::new(&scene).unwrap();
        for time in [0.013, 2.5071, 1.0003, 1.0001, 11.1, 0.0, 7.77, 2.5072, 12.0] {
            (0..40).for_each(|_| _ = scrubbed.scout());
            let mut direct = Playback::new(&scene).unwrap();
            [&mut scrubbed, &mut direct].into_iter().for_each(|playback| seek(playback, time));
            assert_eq!(states(&scrubbed), states(&direct), "at {time}");
        }
        let mut run = Simulation::start(&scene).unwrap();
        run.run(RunOptions::default(), &mut [], &Watch::new()).unwrap();
        assert_eq!(scrubbed.reel.world().hash(), run.world().hash());
    }
}

#[test]
fn a_path_reaches_the_floor_between_two_steps() {
    let mut scene = drop_scene("continuous");
    scene.set("world.dt", "0.013").unwrap();
    let mut playback = Playback::new(&scene).unwrap();
    seek(&mut playback, 1.1);
    assert!((playback.impact_after(0.0).unwrap() - 1.0).abs() < 1e-9);
    let path = playback.reel.log.path(playback.start.actors()[1].id, [0.0, 1.1]);
    assert!((path.map(|point| point.z).fold(f64::INFINITY, f64::min) - 0.5).abs() < 1e-8);
}

#[test]
fn a_click_picks_the_body_under_it() {
    let mut playback = Playback::new(&drop_scene("continuous")).unwrap();
    let camera = camera_on(&playback);
    let mut pick = |point: [f64; 3]| playback.pick(&camera, (Vec3::from(point) - camera.eye()).normalize());
    assert_eq!(pick([0.0, 0.0, 5.9]).as_deref(), Some("ball"));
    assert_eq!(pick([9.0, 0.0, 13.4]).as_deref(), Some("crate"));
    assert_eq!(pick([0.0, 0.0, 6.2]), None);
}

#[test]
fn ten_thousand_spheres_of_many_sizes_are_a_handful_of_draw_calls() {
    let ball = |i: u32| {
        let shape = json!({ "type": "sphere", "radius": 0.1 + 0.05 * f64::from(i % 7) });
        json!({ "shape": shape, "position": [i % 25, i / 25 % 20, i / 500] })
    };
    let playback = Playback::new(&scene(json!({ "bodies": Vec::from_iter((0..10_000).map(ball)) }))).unwrap();
    let mut picture = Picture::new(camera_on(&playback));
    playback.draw(&mut picture, &Overlays::default());
    assert_eq!(picture.batches.iter().map(|batch| batch.instances.len()).sum::<usize>(), 10_000);
    assert!(picture.draw_calls() <= 3, "{}", picture.draw_calls());
}

#[test]
fn a_shot_goes_on_from_where_the_balls_stopped_and_both_shots_can_be_scrubbed() {
    let balls = json!([{ "name": "cue", "position": [-0.6, 0.1] }]);
    let table = scene(json!({ "table": { "preset": "carom" }, "balls": balls, "shot": { "speed": 0.3 } }));
    let mut playback = Playback::new(&table).unwrap();
    let cue_ball = |playback: &Playback| states(playback).last().unwrap().pose.position;
    seek(&mut playback, 0.5);
    let early = cue_ball(&playback);
    assert!(!playback.cue(CueAction::Shoot), "the ball is still moving");
    while playback.reel.run_on() {}
    let (stop, stopped_at) = (playback.time(), cue_ball(&playback));

    playback.cue(CueAction::Point { eye: stopped_at + Vec3::new(0.0, -0.3, 2.0), ray: -Vec3::z() });
    assert!(playback.cue(CueAction::Shoot));
    seek(&mut playback, stop + 0.1);
    let later = cue_ball(&playback);
    assert!((later - stopped_at).normalize().dot(&-Vec3::y()) > 0.999_999);

    while playback.scout() {}
    for (time, expected) in [(0.5, early), (stop + 0.1, later), (stop, stopped_at), (stop + 0.1, later)] {
        seek(&mut playback, time);
        assert_eq!(cue_ball(&playback), expected, "at {time}");
    }
}

#[test]
fn a_lone_ball_is_kept_in_sight_however_far_it_is_thrown() {
    let ball = json!({ "shape": { "type": "sphere", "radius": 0.1 }, "position": [0, 0, 1], "velocity": [20, 0, 20] });
    let mut playback = Playback::new(&scene(json!({ "bodies": [{ "shape": { "type": "plane" } }, ball] }))).unwrap();
    seek(&mut playback, 2.0);
    let ball = Aabb::of([states(&playback)[1].pose.position]);
    assert!(ball.min.x > 39.0 && playback.sights().iter().any(|sight| sight.contains(&ball)));
}

#[test]
fn a_dragged_body_hangs_from_the_pointer_on_its_spring_until_it_is_let_go() {
    let mut playback = Playback::new(&drop_scene("continuous")).unwrap();
    let (eye, ray) = (Vec3::new(0.0, -10.0, 5.5), Vec3::y());
    assert!(!playback.drag(Drag::Begin { eye, ray: -ray }) && playback.drag(Drag::Begin { eye, ray }));
    assert!(playback.drag(Drag::Move { eye: eye + Vec3::x(), ray }));
    seek(&mut playback, 2.0);
    let held = playback.reel.world().joints().next().unwrap().state();
    assert!((held.anchors[1] - Vec3::new(1.0, -0.5, 5.5)).norm() < 0.2, "{held:?}");
    assert!(!playback.drag(Drag::End) && playback.reel.world().joints().count() == 0);
    seek(&mut playback, 2.5);
    assert!(states(&playback)[1].pose.position.z < 4.5);
}

#[test]
fn a_person_who_only_fouls_loses_a_rack_to_the_bot() {
    let ball = |name: &str, x: f64| json!({ "name": name, "position": [x, 0.2] });
    let balls = [ball("cue", -0.6), ball("8", 0.3), ball("9", 0.9)];
    let table = scene(json!({ "table": {}, "balls": balls, "game": { "rules": "nine-ball" } }));
    let mut playback = Playback::new(&table).unwrap();
    let standing =
        |playback: &Playback| playback.cue.as_ref().unwrap().playing.as_ref().unwrap().game.standing().clone();
    playback.cue.as_mut().unwrap().tool = Tool::Place;
    playback.cue(CueAction::Point { eye: Vec3::z(), ray: -Vec3::z() });
    assert!(playback.cue.as_ref().unwrap().refusal.as_ref().unwrap().contains("isn't in hand"));

    playback.cue.as_mut().unwrap().speed = 0.1;
    let mut turns = Vec::new();
    while standing(&playback).winner.is_none() {
        turns.push(standing(&playback).turn);
        assert!(playback.cue(CueAction::Shoot) && turns.len() < 20);
        assert!(!playback.cue(CueAction::Shoot), "the balls are still moving");
        while playback.reel.run_on() {}
        assert_eq!(playback.follow_game(), standing(&playback).turn == 1 && standing(&playback).winner.is_none());
    }
    assert_eq!((&turns[..3], standing(&playback).winner), (&[0, 1, 1][..], Some(1)));
    assert_eq!(playback.in_play().filter(|figure| figure.actor.name == "9").count(), 0);
}
