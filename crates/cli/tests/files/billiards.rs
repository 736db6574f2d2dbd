//! Tables, balls and shots in scenes, and plots.

use super::{DROP, Folder, assert_near, changed, finished, hash};
use carom_batch::{Batch, BatchOptions, Existing};
use carom_io::Watch;
use carom_run::Simulation;
use carom_scene::Scene;
use serde_json::json;

const BREAK: &str = "[table]\nrack = \"nine-ball\"\n\n[shot]\nspeed = 6\n";

fn shipped(name: &str) -> Scene {
    Scene::open(format!("{}/../../scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn shot(name: &str) -> serde_json::Value {
    json!(finished(&shipped(name)).unwrap().summary().shot)
}

#[test]
fn the_shipped_shots_come_off() {
    for name in ["jump", "masse"] {
        let shot = shot(name);
        assert_eq!((&shot["first_hit"], &shot["pocketed"][0]["ball"]), (&json!("1"), &json!("1")), "{name}");
    }
    assert_eq!(shot("snooker")["first_hit"], "11");
    let simulation = finished(&shipped("three-cushion")).unwrap();
    let met = simulation.outcome().unwrap().incidents().filter(|it| it.ball == "cue").map(|it| it.other);
    assert_eq!(met.take(5).collect::<Vec<_>>(), ["1", "left-cushion", "foot-cushion", "right-cushion", "2"]);
}

#[test]
fn a_key_changes_one_coordinate_of_a_racked_ball() {
    let scene = changed(&Folder::new().scene(BREAK), &[("balls.cue.position.y", "0.2")]);
    assert_near(Simulation::start(&scene).unwrap().summary().bodies[0].position, [-0.635, 0.2, 0.028575]);
}

#[test]
fn a_case_that_copies_the_table_is_its_single_run() {
    let folder = Folder::new();
    let keys = ["table.ball_mass", "table.seed", "balls.cue.position.y", "shot.speed"];
    let vary = keys.into_iter().zip(["0.17,0.2", "0,1", "0,0.01", "3,6"]).map(|(key, list)| (key.into(), list.into()));
    let (scene, options) = (folder.scene(BREAK), BatchOptions { vary: vary.collect(), ..Default::default() });
    Batch::new(&scene, &options).unwrap().write(&folder.path("out.csv"), Existing::Refuse, &Watch::new()).unwrap();
    let text = folder.read("out.csv");
    assert!(text.lines().next().unwrap().ends_with("9.state,first_hit,cushions,pocketed"));
    assert_eq!(text.lines().count(), 17);
    for row in text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let single = changed(&scene, &keys.into_iter().zip(row[1..].iter().copied()).collect::<Vec<_>>());
        assert_eq!((row[8], row[row.len() - 3]), (&*hash(&single), "1"));
    }
}

#[test]
fn a_row_has_the_ruling_the_pockets_and_the_order_of_contacts() {
    let folder = Folder::new();
    let balls = "balls = [{ name = 'cue', position = [0, 0.15] }, \
                 { name = 'pink', position = [0, 0.6] }, { name = '1', position = [1, 0] }]";
    let scene = folder.scene(&format!(
        "{balls}\ntable.preset = 'snooker'\ngame.rules = 'snooker'\nshot = {{ speed = 1.5, aim = 'pink', top = -0.3 }}"
    ));
    let options = BatchOptions { vary: vec![("game.on".into(), "red,pink".into())], ..Default::default() };
    Batch::new(&scene, &options).unwrap().write(&folder.path("out.csv"), Existing::Refuse, &Watch::new()).unwrap();
    let ends = [
        ",pocketed,pockets,off_table,tie,contacts,fouls,points,penalty,continues",
        ",pink,left-side-pocket,,false,pink,wrong-ball wrong-pot,0,6,false",
        ",pink,left-side-pocket,,false,pink,,6,0,true",
    ];
    let text = folder.read("out.csv");
    assert!(text.lines().count() == 3 && text.lines().zip(ends).all(|(line, end)| line.ends_with(end)), "{text}");
}

#[test]
fn a_scene_builds_a_table_of_its_own() {
    let scene = Folder::new().scene(
        "table.preset = 'open'
        game.rules = 'nine-ball'
        balls = [{ name = 'cue', position = [-0.3, 0] }, { name = '9', position = [0, 0] }]
        shot = { speed = 2, towards = [0.3, 0], top = -0.45 }
        [[bodies]]
        name = 'hole'
        sink = 'pocket'
        shape = { type = 'cylinder', radius = 0.06, length = 0.1 }
        position = [1, 0, 0]
        [[bodies]]
        name = 'post'
        kind = 'static'
        material = 'table.cushion'
        shape = { type = 'box', size = [0.1, 0.3, 0.1] }
        position = [-0.5, 0, 0]",
    );
    let shot = json!(finished(&scene).unwrap().summary().shot);
    assert_eq!((&shot["pocketed"][0]["pocket"], &shot["cushions"]), (&json!("hole"), &json!(["post"])));
    assert_eq!((&shot["cue"]["playable"], &shot["cue"]["obstacle"]), (&json!(false), &json!("post")));
    assert_eq!((&shot["points"], &shot["winner"]), (&json!(1), &json!(0)));
}

#[test]
fn a_body_that_is_taller_than_a_ball_still_drops() {
    let block = "[table]\n[[bodies]]\nshape = { type = 'sphere', radius = 0.045 }\n\
                 position = [0, 0.4, 0.045]\nvelocity = [0, 1, 0]";
    assert_eq!(finished(&Folder::new().scene(block)).unwrap().summary().bodies[0].state, "pocketed");
}

#[test]
fn faults_are_named_with_their_lines() {
    let ball = |keys: &str| format!("{BREAK}[[balls]]\n{keys}\n");
    for (text, words) in [
        (ball("name = 'cue'\nposition = [0.6, 0]"), ":6: the ball \"1\" at (0.63"),
        (ball("name = 'x'\nposition = [0, 0.7]"), ":6: the ball \"x\" at (0, 0.7) is off the cloth"),
        (ball("name = 'cuee'"), "did you mean \"cue\"?"),
        (ball("name = 'cue'\nradius = 5"), ":6: the ball \"cue\" can't be used: radius must be"),
        (ball("name = 'cloth'\nposition = [0, 0]"), "the name of another ball, or of a part of the table"),
        (ball("name = 'cue'\nvelocity = [1, 0, 0]"), ":4: shot: the ball \"cue\" is moving"),
        (format!("{BREAK}side = 0.6"), ":4: shot: side 0.6 and top 0"),
        (format!("{BREAK}aim = 10"), ":4: shot: there is no ball \"10\""),
        (format!("{BREAK}aim = 1\ndirection = 0"), "both an aim and a direction"),
        ("[table]\npreset = 'carom'\nside_pocket = 0.1".into(), ":1: table: this table has no pockets"),
        ("[shot]\nspeed = 1".into(), "need a [table]"),
        (format!("{BREAK}pocket = 'left-side-pocket'"), ":4: shot: it has a pocket, so it needs the ball"),
        (format!("{BREAK}aim = 'left-sid-pocket'"), "did you mean \"left-side-pocket\"?"),
        (format!("{BREAK}[game]\nturn = 1"), ":6: game: the key \"rules\" is missing"),
        (format!("{BREAK}[game]\nrules = 'nine-ball'\nturn = 2"), ":6: game: turn must be from 0 to 1"),
        (format!("{BREAK}[game]\nrules = 'nine-ball'\ngroup = 'solids'"), ":6: game: only eight-ball has a group"),
        (format!("{BREAK}[game]\nrules = 'three-cushion'"), ":6: game: the ball \"3\" has no part in three-cushion"),
        (format!("{BREAK}[game]\nrules = 'snooker'\non = 'pink'"), "\"pink\" can't be on"),
        (format!("{BREAK}push_out = true\n[game]\nrules = 'nine-ball'"), ":4: shot: a push out is only for"),
        ("[[bodies]]\nshape = { type = 'plane' }\nmaterial = 'table.cloth'".into(), "it needs a [table]"),
    ] {
        let error = Simulation::start(&Folder::new().scene(&text)).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_plot_of_a_table_has_its_balls_and_its_story() {
    let plot = Simulation::start(&shipped("jump")).unwrap().plot(&Watch::new()).unwrap();
    assert!([">8</text>", "1 drops in foot-left-pocket"].iter().all(|words| plot.svg().contains(words)));

    let mut reader = png::Decoder::new(std::io::Cursor::new(plot.png().unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let count = |color: [u8; 3]| pixels.chunks(3).filter(|&pixel| pixel == color).count();
    assert!(count([0x1f, 0x7a, 0x4d]) > pixels.len() / 6, "the cloth");
    assert!((400..1200).contains(&count([0x1c, 0x1c, 0x1f])), "the 8");
}

#[test]
fn any_other_scene_is_plotted_from_two_sides() {
    let scene = Folder::new().scene(&DROP.replace("\"ball\"", "\"<ball> & co\""));
    let svg = Simulation::start(&scene).unwrap().plot(&Watch::new()).unwrap().svg();
    assert!(svg.contains("From above") && svg.contains("From the side") && !svg.contains("NaN"));
    assert_eq!(svg.matches(">&lt;ball&gt; &amp; co</text>").count(), 2);
}
