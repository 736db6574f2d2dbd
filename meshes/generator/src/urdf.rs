//! The URDF file of the arm, with the inertias of its meshes.

use crate::MODELS;
use crate::arm::{BASE_HEIGHT, FINGER_LENGTH, LIMB_HEIGHT, WRIST_HEIGHT, YOKE_HEIGHT};
use carom_geometry::{MassProperties, Mat3, Survey, Vec3};
use std::f64::consts::PI;

/// In kg/m³: a shell with its motors, spread over all that it encloses.
const DENSITY: f64 = 1500.0;
const PALM: [f64; 3] = [0.05, 0.12, 0.04];
/// The hand's origin is where it grips, 12 mm short of the fingers' tips. Its palm ends this far behind that.
const PALM_END: f64 = FINGER_LENGTH - 0.012;

const WHITE: &str = "0.88 0.89 0.92 1";
const BLUE: &str = "0.2 0.42 0.72 1";
const DARK: &str = "0.25 0.27 0.31 1";

/// A link with its mesh, its scale and its colour, then how far up it the next joint is.
const LINKS: [(&str, &str, f64, &str, f64); 7] = [
    ("base", "arm-base", 1.0, DARK, BASE_HEIGHT),
    ("turret", "arm-yoke", 1.0, BLUE, YOKE_HEIGHT),
    ("upper_arm", "arm-limb", 1.0, WHITE, LIMB_HEIGHT),
    ("elbow_yoke", "arm-yoke", 0.85, BLUE, YOKE_HEIGHT),
    ("forearm", "arm-limb", 0.85, WHITE, LIMB_HEIGHT),
    ("wrist_yoke", "arm-yoke", 0.7, BLUE, YOKE_HEIGHT),
    ("wrist", "arm-wrist", 0.7, WHITE, WRIST_HEIGHT),
];

/// The joint at the top of each of those, with its greatest torque in N m.
const JOINTS: [(&str, f64); 7] = [
    ("waist", 120.0),
    ("shoulder", 120.0),
    ("upper_roll", 80.0),
    ("elbow", 80.0),
    ("forearm_roll", 30.0),
    ("wrist_bend", 30.0),
    ("hand_roll", 20.0),
];

pub fn arm() -> String {
    let mut text = String::from("<?xml version=\"1.0\"?>\n");
    text += "<!-- An arm with seven joints and a gripper. Made by meshes/generator. -->\n<robot name=\"arm\">\n";
    for (place, ((name, mesh, scale, color, height), (turn, effort))) in LINKS.into_iter().zip(JOINTS).enumerate() {
        let (axis, limit) = if place % 2 == 0 { ("0 0 1", 2.96) } else { ("0 1 0", 2.09) };
        let (child, beyond) = LINKS.get(place + 1).map_or(("hand", PALM[2] + PALM_END), |link| (link.0, 0.0));
        text += &mesh_link(name, mesh, scale, color);
        text += &joint(
            [turn, "revolute", name, child],
            [height * scale + beyond, 0.0],
            &freedom(axis, [-limit, limit], effort),
        );
    }

    let [x, y, z] = PALM;
    let (mass, middle) = (DENSITY * x * y * z, -PALM_END - 0.5 * z);
    let moments = Vec3::new(y * y + z * z, x * x + z * z, x * x + y * y) * mass / 12.0;
    let palm = MassProperties { mass, center: Vec3::z() * middle, inertia: Mat3::from_diagonal(&moments) };
    let block = format!("<origin xyz=\"0 0 {middle:.3}\"/><geometry><box size=\"{x} {y} {z}\"/></geometry>");
    text += &link("hand", &palm, &shaped(&block, DARK));
    let slide = freedom("0 1 0", [0.001, 0.045], 100.0);
    text += &mesh_link("left_finger", "arm-finger", 1.0, WHITE);
    text += &joint(["grip", "prismatic", "hand", "left_finger"], [-PALM_END, 0.0], &slide);
    text += &mesh_link("right_finger", "arm-finger", 1.0, WHITE);
    text += &joint(
        ["grip_mirror", "prismatic", "hand", "right_finger"],
        [-PALM_END, PI],
        &(slide + "    <mimic joint=\"grip\"/>\n"),
    );
    text + "</robot>\n"
}

fn mesh_link(name: &str, mesh: &str, scale: f64, color: &str) -> String {
    let model = MODELS.iter().find(|model| model.name == mesh).expect("the mesh is one of the models");
    let unit = Survey::of(&(model.make)()).solid.expect("a link's mesh is closed");
    let mass = DENSITY * scale * scale * scale;
    let matter = MassProperties {
        mass: unit.mass * mass,
        center: unit.center * scale,
        inertia: unit.inertia * mass * scale * scale,
    };
    let shape = format!("<geometry><mesh filename=\"{mesh}.obj\" scale=\"{scale} {scale} {scale}\"/></geometry>");
    link(name, &matter, &shaped(&shape, color))
}

fn shaped(shape: &str, color: &str) -> String {
    let material = format!("<material name=\"\"><color rgba=\"{color}\"/></material>");
    format!("    <collision>{shape}</collision>\n    <visual>{shape}{material}</visual>\n")
}

/// Every link is symmetric about the plane x = 0, and near enough about another, so its inertia is diagonal.
fn link(name: &str, MassProperties { mass, center, inertia }: &MassProperties, shapes: &str) -> String {
    let [x, y, z] = [center.x, center.y, center.z].map(|length| (length * 1e5).round() / 1e5 + 0.0);
    let [xx, yy, zz] = [0, 1, 2].map(|axis| inertia[(axis, axis)]);
    format!(
        r#"  <link name="{name}">
    <inertial>
      <origin xyz="{x} {y} {z}"/><mass value="{mass:.4}"/>
      <inertia ixx="{xx:.3e}" iyy="{yy:.3e}" izz="{zz:.3e}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
{shapes}  </link>
"#
    )
}

fn freedom(axis: &str, [lower, upper]: [f64; 2], effort: f64) -> String {
    format!(
        "    <axis xyz=\"{axis}\"/><limit lower=\"{lower}\" upper=\"{upper}\" effort=\"{effort}\" velocity=\"2\"/>\n"
    )
}

fn joint([name, kind, parent, child]: [&str; 4], [height, yaw]: [f64; 2], freedom: &str) -> String {
    format!(
        r#"  <joint name="{name}" type="{kind}">
    <parent link="{parent}"/><child link="{child}"/><origin xyz="0 0 {height:.3}" rpy="0 0 {yaw}"/>
{freedom}  </joint>
"#
    )
}
