//! URDF and SRDF files as their makers write them, and files of waypoints.

use super::{Folder, assert_near, finished, hash};
use carom::robots::Robot;
use carom::{BodyRef, JointState, Vec3, World};
use carom_run::Simulation;
use carom_run::look::{self, Color, Role};
use carom_run::path::read_waypoints;
use carom_scene::Scene;

/// A boom that bends about y, with 2 kg at 0.5 m along it, and a tip of 1 kg that slides along it from 1 m.
const CRANE: &str = r#"<?xml version="1.0"?>
<robot name="crane">
  <link name="base"><collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>
  <link name="boom">
    <inertial><origin xyz="0.5 0 0"/><mass value="2"/><inertia ixx="0.1" iyy="0.2" izz="0.25"/></inertial>
    <collision><origin xyz="0.5 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <link name="tip">
    <inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial>
    <collision><geometry><sphere radius="0.06"/></geometry></collision>
  </link>
  <joint name="luff" type="revolute">
    <parent link="base"/><child link="boom"/><origin xyz="0 0 1"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="2" effort="50" velocity="1"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="boom"/><child link="tip"/><origin xyz="1 0 0"/><limit lower="0" upper="0.5" effort="90"/>
  </joint>
</robot>
"#;
const TIP: &str = r#"<sphere radius="0.06"/>"#;
const HELD: &str = r#"motors = { "*" = { velocity = 0 } }"#;
const TETRAHEDRON: &str = "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

fn crane(folder: &Folder, changes: &[(&str, &str)], keys: &str) -> Scene {
    let change = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    folder.write("crane.urdf", changes.iter().fold(CRANE.into(), change));
    let world = "world = { gravity = [0, 0, -10], duration = 0.5 }";
    folder.scene(&format!("{world}\n[[robots]]\nname = 'c'\nfile = 'crane.urdf'\n{keys}"))
}

fn joint(world: &World, name: &str) -> JointState {
    world.joints().find(|joint| joint.name() == name).unwrap().state()
}

fn link<'a>(world: &'a World, name: &str) -> BodyRef<'a> {
    world.bodies().find(|body| body.name() == name).unwrap()
}

#[test]
fn a_held_robot_has_the_poses_and_the_efforts_of_statics() {
    let keys = format!("{HELD}\njoints = {{ luff = 0.5, reach = 0.25 }}\nposition = [3, 0, 0]");
    let run = finished(&crane(&Folder::new(), &[], &keys)).unwrap();
    let (sine, cosine) = 0.5_f64.sin_cos();
    let tip = link(run.world(), "c/tip").state().pose.position;
    assert!((tip - Vec3::new(3.0 + 1.25 * cosine, 0.0, 1.0 - 1.25 * sine)).norm() < 1e-5, "{tip}");
    let efforts = ["c/luff", "c/reach"].map(|name| joint(run.world(), name).effort);
    assert!((efforts[0] + 22.5 * cosine).abs() + (efforts[1] + 10.0 * sine).abs() < 1e-3, "{efforts:?}");
}

#[test]
fn an_inertia_is_in_its_own_frame_and_a_motor_gives_no_more_than_the_effort() {
    // Rolled a quarter, the boom has its izz about y.
    let rolled = [(r#"<inertial><origin xyz="0.5 0 0""#, r#"<inertial><origin xyz="0.5 0 0" rpy="1.5707963 0 0""#)];
    let keys = "gravity_scale = 0\nmotors = { luff = { force = 1000 }, reach = { velocity = 0 } }";
    let mut world = Simulation::start(&crane(&Folder::new(), &rolled, keys)).unwrap().world().clone();
    world.step(0.1).unwrap();
    assert!((joint(&world, "c/luff").velocity - 0.1 * 50.0 / (0.25 + 0.5 + 0.01 + 1.0)).abs() < 1e-3);
}

#[test]
fn a_mimic_follows_and_a_planar_joint_has_three_positions() {
    let mimic = [(r#"effort="90"/>"#, r#"effort="90"/><mimic joint="luff" multiplier="0.1" offset="0.2"/>"#)];
    let run = finished(&crane(&Folder::new(), &mimic, "")).unwrap();
    let [luff, reach] = ["c/luff", "c/reach"].map(|name| joint(run.world(), name).position);
    assert!(luff > 0.5 && (reach - 0.1 * luff - 0.2).abs() < 1e-6, "{luff} {reach}");
    assert_eq!(Robot::named(run.world(), "c").unwrap().joints().len(), 1);

    for kind in ["planar", "floating"] {
        let run = finished(&crane(&Folder::new(), &[("revolute", kind)], "self_collision = false")).unwrap();
        let fallen = link(run.world(), "c/boom").state().pose.position;
        assert!((fallen.z - (1.0 - 1.25)).abs() < 1e-3 && fallen.xy().norm() < 1e-3, "{kind}: {fallen}");
        assert_eq!(Robot::named(run.world(), "c").unwrap().joints().len(), if kind == "planar" { 4 } else { 1 });
    }
}

#[test]
fn what_no_body_could_have_is_mended_with_a_warning() {
    for (from, to, warning) in [
        (r#"ixx="0.1""#, r#"ixx="9""#, "given the nearest that one can: boom"),
        (r#"<mass value="1"/>"#, r#"<mass value="0"/>"#, "given that of their shapes: tip"),
        ("0 1 0", "0 1 0 0", "the first are used"),
        (TIP, "", "no collision shape, and touch nothing: tip"),
        (r#"lower="-1" upper="2""#, "", "so they have none: luff"),
        (r#"effort="90"/>"#, r#"effort="90"/><mimic joint="gone"/>"#, "move by themselves: reach"),
    ] {
        let run = finished(&crane(&Folder::new(), &[(from, to)], HELD)).unwrap();
        assert!(run.warnings().iter().any(|it| it.contains(warning)), "{warning}: {:?}", run.warnings());
        assert!(joint(run.world(), "c/luff").position.abs() < 1e-5);
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_run() {
    let clean = hash(&crane(&Folder::new(), &[], ""));
    for change in [
        ("<?xml", "\u{feff}<?xml"),
        ("\n", "\r\n"),
        ("0 0 1", " 0.0\t0e0   +1. "),
        ("</robot>", "<gazebo><sensor:camera name='${eye}'/></gazebo><!-- <link/> --></robot>"),
        ("<link name=\"tip\">", "<link name='tip'><visual><geometry><mesh filename='gone.dae'/></geometry></visual>"),
    ] {
        assert_eq!(hash(&crane(&Folder::new(), &[change], "")), clean, "{change:?}");
    }
}

#[test]
fn a_fault_is_refused_with_its_place_and_its_cause() {
    for (change, keys, cause) in [
        (("0 0 1", "0 0 one"), "", "crane.urdf:13: luff: the xyz of <origin> must be 3 numbers"),
        (("<child link=\"tip\"", "<child link=\"top\""), "", "did you mean \"tip\"?"),
        (("0 1 0", "0 0 0"), "", "its axis has no length"),
        (("</robot>", ""), "", "cut short"),
        (("0.06", "${radius}"), "", "pip install xacro"),
        ((TIP, "<mesh filename='package://parts/tip.stl'/>"), "", "/parts/tip.stl\n"),
        (("crane", "crane"), "joints = { luff = 3 }", "its limits are -1 and 2"),
        (("crane", "crane"), "motors = { luf = { force = 1 } }", "did you mean \"luff\"?"),
    ] {
        let message = Simulation::start(&crane(&Folder::new(), &[change], keys)).err().unwrap().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_mesh_is_found_in_its_package_and_scaled() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("parts/meshes")).unwrap();
    folder.write("parts/meshes/tip.obj", TETRAHEDRON);
    for name in ["package://parts//meshes/tip.obj", "parts/meshes/TIP.obj", "package://renamed/parts/meshes/tip.obj"] {
        let mesh = format!("<mesh filename='{name}' scale='0.001 0.002 -0.001'/>");
        let run = Simulation::start(&crane(&folder, &[(TIP, &mesh)], "")).unwrap();
        let bounds = link(run.world(), "c/tip").shape().bounds();
        assert_near([bounds.max.x, bounds.max.y, bounds.min.z], [0.1, 0.2, -0.1]);
    }
}

#[test]
fn links_collide_unless_the_scene_or_an_srdf_file_says_not() {
    let folder = Folder::new();
    folder.write("crane.srdf", "<robot><disable_collisions link1='tip' link2='base' reason='Never'/></robot>");
    let impacts = |keys: &str| {
        let keys = format!("{keys}\nmotors = {{ luff = {{ velocity = 4, max_force = 500 }}, reach = {{}} }}");
        let changes = [("upper=\"2\"", "upper=\"3\""), ("effort=\"90\"", "")];
        finished(&crane(&folder, &changes, &keys)).map(|run| joint(run.world(), "c/luff").position < 1.5).unwrap()
    };
    assert_eq!(["", "srdf = 'crane.srdf'", "self_collision = false"].map(impacts), [true, false, false]);
}

#[test]
fn a_link_is_drawn_by_its_visuals_in_their_colours() {
    let folder = Folder::new();
    let collada = r##"<COLLADA><asset><unit meter="0.01"/></asset>
        <library_effects><effect id="e"><phong><diffuse><color>1 0 0 1</color></diffuse></phong></effect></library_effects>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
        <library_geometries><geometry id="g"><mesh>
          <source id="s"><float_array>0 0 0 9 0 0 0 9 0 0 0 9</float_array><technique_common><accessor/></technique_common></source>
          <vertices><input semantic="POSITION" source="#s"/></vertices>
          <triangles material="paint"><p>0 1 2</p></triangles><triangles><p>0 1 3</p></triangles>
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene><node><instance_geometry url="#g">
          <instance_material symbol="paint" target="#m"/>
        </instance_geometry></node></visual_scene></library_visual_scenes></COLLADA>"##;
    folder.write("tip.dae", collada);
    let visual =
        "<visual><geometry><mesh filename='tip.dae'/></geometry><material name='sky'/></visual><inertial><mass";
    let changes =
        [("<inertial><mass", visual), ("</robot>", "<material name='sky'><color rgba='0 0 1 1'/></material></robot>")];
    let looks = look::of_actors(&Simulation::start(&crane(&folder, &changes, "")).unwrap(), 1.0).unwrap();
    let drawn = |link: usize| Vec::from_iter(looks[link].iter().filter(|piece| piece.role.is_drawn(false)));
    assert_eq!(Vec::from_iter(drawn(2).iter().map(|piece| piece.color)), [Color([0, 0, 255]), Color([255, 0, 0])]);
    assert_near(drawn(2)[0].surface.bounds().max.into(), [0.09, 0.0, 0.09]);
    assert_eq!(drawn(1)[0].role, Role::Shape);
}

#[test]
fn waypoints_go_by_their_columns_and_a_fault_has_its_line() {
    let folder = Folder::new();
    let run = Simulation::start(&crane(&folder, &[], "joints = { reach = 0.2 }")).unwrap();
    let robot = Robot::named(run.world(), "c").unwrap();
    let read = |text: &str| read_waypoints(&folder.write("path.csv", text), run.world(), &robot, "c");
    assert_eq!(read("time;reach;luff;note\r\n0;0,1;1;up\r\n1;0,3;2;\r\n").unwrap().value, [[1.0, 0.1], [2.0, 0.3]]);
    let partial = read("luff\n0\n2.5\n").unwrap();
    assert_near([partial.value[1][0], partial.value[1][1]], [2.5, 0.2]);
    assert!(partial.warnings[0].contains("past its limits"));
    for (text, cause) in [
        ("luf\n0\n1\n", "did you mean \"luff\"?"),
        ("0,0\n1,0\n2,0\n", "must be a header"),
        ("luff,reach\n0,0\n1,\n", "path.csv:3: reach: must be a number"),
        ("time,angles\n0,up\n1,down\n", "no column names a joint"),
        ("luff\n0\n", "two rows"),
    ] {
        let message = read(text).err().unwrap().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
