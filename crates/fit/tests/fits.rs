//! Fits to tracks that are written from closed forms, and tracks that must be refused.

use carom_fit::{Fit, FitOptions, FitSummary, TrackSource};
use carom_io::{Result, Watch};
use carom_scene::{Assets, Scene};
use serde_json::{Value, json};

const G: f64 = 9.81;

fn bounds(keys: &[(&str, f64, f64)]) -> Vec<(String, [f64; 2])> {
    keys.iter().map(|&(key, low, high)| (key.into(), [low, high])).collect()
}

fn fit(scene: &Value, tracks: &str, options: &FitOptions) -> Result<FitSummary> {
    let scene = Scene::from_json(scene, ".".as_ref(), Assets::default())?;
    Fit::new(&scene, &TrackSource::Csv(tracks.into()), options)?.run(&Watch::new())
}

#[track_caller]
fn assert_found(found: &[(String, f64)], wanted: &[f64]) {
    assert!(found.iter().zip(wanted).all(|((_, a), b)| (a - b).abs() < 1e-5 * b.abs().max(1.0)), "{found:?}");
    assert_eq!(found.len(), wanted.len());
}

fn ball_over_floor() -> Value {
    let ball =
        json!({ "name": "ball", "shape": { "type": "sphere", "radius": 0.1 }, "position": [0, 0, 1.1], "friction": 0 });
    json!({ "bodies": [{ "shape": { "type": "plane" } }, ball] })
}

/// The height of a ball that is thrown up from 1 m over the floor, at uneven times.
fn bounces(rising: f64, restitution: f64) -> String {
    let height = |time: f64| {
        let mut speed = (rising * rising + 2.0 * G).sqrt();
        let mut since = time + (speed - rising) / G;
        while since > 2.0 * speed / G {
            (since, speed) = (since - 2.0 * speed / G, speed * restitution);
        }
        0.1 + speed * since - 0.5 * G * since * since
    };
    let times = (0..120).map(|row| 0.04 * f64::from(row) + 0.013 * f64::from(row % 3));
    times.fold("time,body,z\n".into(), |text, time| format!("{text}{time},ball,{}\n", height(time)))
}

#[test]
fn nine_bounces_give_the_throw_and_the_restitution_on_any_number_of_threads() {
    let free = bounds(&[("bodies.ball.velocity.z", -10.0, 10.0), ("bodies.ball.restitution", 0.0, 1.0)]);
    let options = FitOptions { free, ..Default::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&ball_over_floor(), &bounces(1.7, 0.85), &options)).unwrap()
    });
    assert_found(&one.values, &[1.7, 0.85]);
    assert!(one.rmse < 1e-6 && one.warnings.is_empty());
    assert_eq!(json!(one), json!(three));
}

#[test]
fn recordings_share_a_cloth_and_each_has_its_own_stroke() {
    // A ball that starts with no spin slides until it has 5/7 of its speed, and then rolls.
    let (sliding, rolling, speeds) = (0.23 * G, 0.013 * G, [0.7, 1.9, 1.2]);
    let mut tracks = String::from("case,time,body,x,y\n");
    for (case, speed) in speeds.into_iter().enumerate() {
        for time in (0..60).map(|row| 0.05 * f64::from(row)) {
            let slid = time.min(2.0 * speed / (7.0 * sliding));
            let gone = speed * slid - 0.5 * sliding * slid * slid
                + (5.0 / 7.0 * speed - 0.5 * rolling * (time - slid)) * (time - slid);
            tracks += &format!("shot {case},{time},cue,{},{case}\n", gone - case as f64);
        }
    }
    let free = bounds(&[("table.sliding_friction", 0.05, 0.5), ("table.rolling_friction", 0.001, 0.05)]);
    let options =
        FitOptions { free, each: bounds(&[("balls.cue.velocity.x", 0.0, 5.0)]), place: true, ..Default::default() };
    let found = fit(&json!({ "table": { "preset": "open" } }), &tracks, &options).unwrap();
    assert_found(&found.values, &[0.23, 0.013]);
    found.cases.iter().zip(speeds).for_each(|(case, speed)| assert_found(&case.values, &[speed]));
    assert_eq!(found.cases[2].case, "shot 2");
}

#[test]
fn rotations_of_either_sign_and_velocities_are_fitted_through_gaps() {
    let mut tracks = String::from("Time,Body,qx,qy,qz,qw,vx,note\n");
    for row in 1..40 {
        let (time, sign) = (0.01 * f64::from(row), if row % 2 == 0 { 1.0 } else { -1.0 });
        let (sin, cos) = (0.5 * 23.0 * time).sin_cos();
        tracks += &match row % 3 {
            0 => format!("{time},ball,,,,,-0.4,blurred\n"),
            _ => format!("{time},ball,0,0,{},{},NaN,\n", sign * sin, sign * cos),
        };
    }
    let free = bounds(&[("bodies.ball.angular_velocity.z", -100.0, 100.0), ("bodies.ball.velocity.x", -1.0, 1.0)]);
    assert_found(
        &fit(&ball_over_floor(), &tracks, &FitOptions { free, ..Default::default() }).unwrap().values,
        &[23.0, -0.4],
    );
}

#[test]
fn a_value_at_its_bound_or_of_no_effect_is_warned_of() {
    let free = bounds(&[("bodies.ball.restitution", 0.8, 0.84), ("bodies.ball.angular_velocity.z", -1.0, 1.0)]);
    let mut scene = ball_over_floor();
    scene["bodies"][1]["velocity"] = json!([0, 0, 1.7]);
    let warnings = fit(&scene, &bounces(1.7, 0.85), &FitOptions { free, ..Default::default() }).unwrap().warnings;
    assert!(
        warnings[0].contains("restitution is at one of its bounds") && warnings[1].contains("changes nothing"),
        "{warnings:?}"
    );
}

#[test]
fn bad_tracks_and_keys_are_refused_by_their_cause() {
    const KEY: (&str, f64, f64) = ("bodies.ball.restitution", 0.0, 1.0);
    const GOOD: &str = "time,body,z\n1,ball,2";
    for (tracks, key, words) in [
        ("time,z\n1,2", KEY, ":1: there is no column \"body\""),
        ("time,body\n1,ball", KEY, "no column has a measurement"),
        ("time,body,z,Z\n1,ball,2,3", KEY, "two columns named \"Z\""),
        ("time,body,z\n1,ball,", KEY, "no row has a measurement"),
        ("time,body,z\n1,bal,2", KEY, ":2: the scene has no body \"bal\" that can move; did you mean \"ball\"?"),
        ("time,body,z\n1,ball,2 m", KEY, ":2: z: must be a number"),
        ("time,body,z\n1,ball,inf", KEY, ":2: z: must be a number"),
        ("time,body,z\n-1,ball,2", KEY, "the time must be 0 or more"),
        ("time,body,z\n,ball,2", KEY, "this row has no time"),
        ("time,body,z\n0,ball,2", KEY, "no measurement after time 0"),
        ("time,body,z\n1500,ball,2", KEY, "past the scene's end"),
        ("time,body,z\n1,ball,2\n1,ball,3", KEY, ":3: line 2 has other values"),
        ("time,body,qx,qw\n1,ball,0,1", KEY, "needs all of qx"),
        ("time,body,qx,qy,qz,qw\n1,ball,0,0,90,1", KEY, "of length 1"),
        (GOOD, ("bodies.ball.restitution", 1.0, 0.0), "the lower one first"),
        (GOOD, ("bodies.ball.restitution", 2.0, 3.0), "restitution"),
        (GOOD, ("bodies.ball.velocity", 0.0, 1.0), "only a single number"),
        (GOOD, ("bodies.ball.restitutio", 0.0, 1.0), "did you mean"),
    ] {
        let error =
            fit(&ball_over_floor(), tracks, &FitOptions { free: bounds(&[key]), ..Default::default() }).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(words), "{error}");
    }
}
