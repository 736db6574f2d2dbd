//! Scene files, and keys into them.

use super::samples::sample;
use super::{DROP, Folder, assert_near, changed, finished, hash, meshes};
use carom_run::Simulation;
use carom_scene::{Assets, Scene};
use serde_json::{Value, json};
use std::path::Path;

fn drop_as_json() -> Value {
    let ball = json!({
        "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "position": [0, 0, 5.5], "restitution": 0.5,
        "friction": 0, "mass": null,
    });
    json!({
        "$schema": "carom.schema.json",
        "world": { "gravity": [0, 0, -10], "duration": 1.5 },
        "bodies": [{ "name": "floor", "shape": { "type": "plane" } }, ball],
    })
}

#[test]
fn every_way_to_write_a_scene_gives_the_same_bits() {
    let folder = Folder::new();
    let wanted = hash(&folder.scene(DROP));
    let forms: [(&str, Vec<u8>); 5] = [
        ("a.toml", format!("\u{feff}{DROP}").replace('\n', "\r\n").into()),
        ("b.toml", DROP.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("c.TOML", DROP.replace("sphere", "SPHERE").replace("radius", "Radius").replace("-10", "-1_0.0").into()),
        ("d.json", format!("{:#}", drop_as_json()).replace("ball", "b\\u0061ll").into()),
        ("e", drop_as_json().to_string().into()),
    ];
    for (name, bytes) in forms {
        assert_eq!(hash(&Scene::open(folder.write(name, bytes)).unwrap()), wanted, "{name}");
    }
    assert_eq!(hash(&Scene::from_json(&drop_as_json(), Path::new(""), Assets::default()).unwrap()), wanted);
}

#[test]
fn a_fault_is_named_with_its_file_line_and_key() {
    let second = "[[bodies]]\nshape = ";
    let faults = [
        ("velocty = 1", "15: bodies.ball: unknown key \"velocty\"; did you mean \"velocity\"?"),
        ("mass = 0", "15: bodies.ball.mass: must be above 0, not 0"),
        ("mass = \"2\"", "15: bodies.ball.mass: must be a number, not the text \"2\""),
        ("velocity = [1, 2]", "15: bodies.ball.velocity: must be 3 numbers, [x, y, z], not a list of 2"),
        ("velocity = [1, nan, 2]", "15: bodies.ball.velocity.y: must be a finite number, not NaN"),
        ("rotation = [0, 0, 0, 0]", "15: bodies.ball.rotation: the quaternion is zero"),
        ("kind = \"statik\"", "15: bodies.ball.kind: unknown word \"statik\"; did you mean \"static\"?"),
        ("kind = \u{201c}static\u{201d}", "curly quotes"),
        ("[[bodies]]\nname = \"a\\nb\"\nshape = { type = \"plane\" }", "15: bodies.a\u{fffd}b: the name"),
        ("Friction = 1", "15: bodies.ball: the key \"Friction\" is given twice"),
        ("material = \"stel\"\n[materials.steel]", "15: bodies.ball.material: there is no material \"stel\"; did you"),
        ("kind = \"static\"\nvelocity = [1, 0, 0]", "9: bodies.ball: a static body can't have a velocity"),
        ("[[pairs]]\nmaterials = [\"a\"]", "16: pairs.0.materials: must be the names of 2 materials, not 1"),
        (
            "[materials.a]\n[materials.b]\n[[pairs]]\nmaterials = ['a', 'b']\n[[pairs]]\nmaterials = ['b', 'a']",
            "19: pairs.1: an earlier pair has the same materials",
        ),
        ("[pairs]\nfriction = 1", "15: pairs: must be a list, not a table; in TOML"),
        (&format!(r#"{second}{{ type = "mesh", file = "meshes\gear.obj" }}"#), "write paths with /"),
        (&format!(r#"{second}{{ type = "mesh", file = "meshes\nut.obj" }}"#), "write paths with /"),
        ("[[bodies]]\nname = \"x\"", "15: bodies.x: the key \"shape\" is missing"),
        (&format!("{second}{{ type = \"plane\" }}\nname = \"ball\""), "15: bodies.ball: two bodies are named \"ball\""),
        (&format!("{second}{{ type = \"box\", radius = 1 }}"), "16: bodies.body2.shape: unknown key \"radius\""),
        (&format!("{second}{{ type = \"mesh\", file = \"gone.obj\" }}"), "gone.obj: there is no such file"),
        (&format!("{second}{{ type = \"hull\" }}"), "16: bodies.body2.shape: a hull needs either"),
        (&format!("{second}{{ type = \"tiles\", rows = [[1, 1], [1]] }}"), "rows.1: this row has 1 tiles"),
        (&format!("color = {}", "[".repeat(40) + &"]".repeat(40)), "15: this is past the limit of 32 levels"),
    ];
    let folder = Folder::new();
    for (addition, message) in faults {
        let error =
            Scene::open(folder.write("bad.toml", format!("{DROP}{addition}\n"))).and_then(|it| Simulation::start(&it));
        let error = error.expect_err(addition);
        assert!(error.is_bad_input() && error.file().unwrap().ends_with("bad.toml"), "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_fault_in_json_has_its_line_too() {
    let faults = [
        ("{\n\"world\": {\n\"dt\": NaN}}", 3, "finite"),
        ("{\n\"world\": {},\n\"world\": {}}", 3, "twice"),
        ("{\n\"bodies\": [],\n}", 3, "trailing comma"),
        ("{\"later\": 1,\n\"version\": 2}", 2, "version 1"),
    ];
    for (text, line, cause) in faults {
        let error = Scene::open(Folder::new().write("bad.json", text)).unwrap_err();
        assert!(error.line() == Some(line) && error.cause().contains(cause), "{error}");
    }
}

#[test]
fn one_body_too_many_is_refused_before_the_file_is_parsed() {
    let text = "[[bodies]]\n".repeat(1_000_001) + "not TOML";
    assert!(Scene::open(Folder::new().write("a.toml", text)).unwrap_err().cause().contains("bodies in a scene"));
}

#[test]
fn setting_a_key_is_the_same_as_writing_it() {
    let pairs = [
        ("bodies.ball.velocity", "1,-2,3", "velocity = [1, -2, 3]"),
        ("bodies.ball.velocity", "[1, -2, 3]", "velocity = [1, -2, 3]"),
        ("bodies.ball.velocity", "(1, -2, 3)", "velocity = [1, -2, 3]"),
        ("BODIES.BALL.VELOCITY.Y", "-2", "velocity = [0, -2, 0]"),
        ("bodies.ball.rotation.degrees", "30", "rotation = { axis = [0, 0, 1], degrees = 30 }"),
        (
            "bodies.ball.rotation",
            r#"{"axis": [1, 0, 0], "degrees": 5}"#,
            "rotation = { axis = [1, 0, 0], degrees = 5 }",
        ),
        ("bodies.ball.lock", "z,RX", "lock = [\"z\", \"rx\"]"),
        ("bodies.ball.sensor", "TRUE", "sensor = true"),
    ];
    let folder = Folder::new();
    let scene = folder.scene(DROP);
    for (key, value, line) in pairs {
        let written = hash(&folder.scene(&format!("{DROP}{line}")));
        assert!(hash(&changed(&scene, &[(key, value)])) == written && written != hash(&scene), "{key}");
    }
}

#[test]
fn setting_one_component_leaves_the_defaults_of_the_others() {
    let scene = Folder::new().scene(&DROP.replace("gravity = [0, 0, -10]", "").replace("1.5", "1"));
    let end = finished(&changed(&scene, &[("world.gravity.x", "2")])).unwrap();
    assert_near(end.summary().bodies[0].velocity, [2.0, 0.0, -9.81]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_differs_only_in_letter_case_is_suggested() {
    let folder = Folder::new();
    folder.write("drop.toml", DROP);
    assert!(Scene::open(folder.path("Drop.TOML")).unwrap_err().cause().ends_with("did you mean \"drop.toml\"?"));
}

#[test]
fn a_bad_setting_changes_nothing() {
    let mut scene = Folder::new().scene(DROP);
    let wanted = hash(&scene);
    let faults = [
        ("bodies.bal.mass", "1", "did you mean \"ball\"?"),
        ("bodies.ball.position", "1,2,x", "position.z: must be a number"),
        ("bodies.ball.mass.x", "1", "single value"),
        ("bodies.ball.mass", "2,5", "must be a number, not \"2,5\""),
        ("world..dt", "1", "not a key"),
        ("version", "2", "version 1"),
    ];
    for (key, value, message) in faults {
        let error = scene.set(key, value).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    assert_eq!(hash(&scene), wanted);
}

#[test]
fn a_shape_is_built_again_only_when_what_it_is_made_of_changes() {
    let mut scene = Scene::open(sample("scene-1.toml")).unwrap();
    scene.prepare().unwrap();
    let first = Simulation::start(&scene).unwrap();
    let rebuilt = |key, value| {
        let second = Simulation::start(&changed(&scene, &[(key, value)])).unwrap();
        let both = first.world().bodies().zip(second.world().bodies());
        let differing = both.filter(|(a, b)| a.shape().identity() != b.shape().identity());
        differing.map(|(body, _)| body.name().into_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(rebuilt("bodies.ball.velocity.x", "1"), "");
    assert_eq!(rebuilt("bodies.crate.shape.size.x", "2"), "crate");
    assert_eq!(rebuilt("materials.ice.friction", "0.3"), "map");
    assert_eq!(rebuilt("materials.ice.density", "800"), "map fighter");
    assert_eq!(rebuilt("bodies.fighter.shape.parts.fist.shape.radius", "0.3"), "fighter");
}

#[test]
fn a_mesh_is_scaled_turned_upright_and_shared() {
    let folder = Folder::new();
    let file = folder.write("part.obj", meshes::obj());
    let body = |x| {
        format!(
            "[[bodies]]\nshape = {{ type = 'mesh', file = 'part.obj', scale = 2, up = 'y' }}\nposition = [{x}, 0, 0]\n"
        )
    };
    let scene = folder.scene(&(body(0) + &body(10)));
    let simulation = Simulation::start(&scene).unwrap();
    let [a, b] = [0, 1].map(|place| simulation.world().bodies().nth(place).unwrap());
    assert_near((a.shape().bounds().min + a.shape().bounds().max).into(), [4.0, -3.0, 6.0]);
    assert_near([a.mass()], [12_000.0]);
    assert_eq!(a.shape().identity(), b.shape().identity());
    assert_eq!(scene.files(), [folder.path("scene.toml"), file]);

    let mut shipped = Assets::default();
    scene.files().into_iter().for_each(|path| shipped.add_file(&path, std::fs::read(&path).unwrap()));
    let (path, wanted) = (folder.path("scene.toml"), hash(&scene));
    drop(folder);
    assert_eq!(hash(&Scene::open_with(&path, shipped).unwrap()), wanted);
}

#[test]
fn a_mesh_can_be_given_in_memory() {
    let mut assets = Assets::default();
    assets.add_mesh("cloud", &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]], &[]).unwrap();
    let document = json!({ "bodies": [{ "shape": { "type": "hull", "file": "cloud" } }] });
    let simulation = Simulation::start(&Scene::from_json(&document, Path::new(""), assets).unwrap()).unwrap();
    assert_near([simulation.summary().bodies[0].mass], [1000.0]);
}

#[test]
fn only_dark_opaque_pixels_are_solid() {
    let pixels =
        [[0, 0, 0, 255], [127, 127, 127, 128], [0, 0, 255, 255], [128, 128, 128, 255], [0, 255, 0, 255], [0; 4]];
    let (folder, mut bytes) = (Folder::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, 6, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    folder.write("map.png", bytes);
    let simulation =
        finished(&folder.scene("[[bodies]]\nshape = { type = 'bitmap', file = 'map.png', size = 2 }")).unwrap();
    assert_near(simulation.world().bodies().next().unwrap().shape().bounds().max.into(), [6.0, 0.0, 2.0]);
}

/// Every key that the schema has, at any depth.
fn keys_of(schema: &Value) -> Vec<&str> {
    let own = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|keys| keys.keys());
    let inner =
        schema.as_object().into_iter().flat_map(|it| it.values()).chain(schema.as_array().into_iter().flatten());
    own.map(String::as_str).chain(inner.flat_map(keys_of)).collect()
}

#[test]
fn the_manual_has_every_key() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let manual = ["scenes.md", "joints.md", "robots.md", "billiards.md", "games.md"]
        .map(|page| std::fs::read_to_string(docs.join(page)).unwrap_or_default())
        .concat();
    let schema = carom_scene::schema();
    let is_shown =
        |key: &&str| ["`{}`", "`{} =", "[{}]", "[{}."].iter().any(|form| manual.contains(&form.replace("{}", key)));
    assert_eq!(keys_of(&schema).into_iter().filter(|key| !is_shown(key)).collect::<Vec<_>>(), [""; 0]);
}
