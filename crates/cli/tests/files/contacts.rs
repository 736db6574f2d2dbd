//! Contact queries, and motion files.

use super::{Folder, assert_near, meshes};
use carom_io::Watch;
use carom_mesh_files::read_mesh;
use carom_run::{Course, MeshPair, Touch};

fn touches(a: &str, b: &str, courses: &[Course]) -> Vec<Option<Touch>> {
    let [a, b] = [a, b].map(|text| read_mesh(Folder::new().write("a.obj", text)).unwrap().value);
    let report = MeshPair::new(a, b, Default::default()).unwrap().contacts(courses, 1.0, &Watch::new()).unwrap();
    report.contacts.iter().map(|contact| contact.touch).collect()
}

#[test]
fn a_motion_file_may_have_its_columns_in_any_order() {
    let file = Folder::new();
    let courses = Course::read_all(file.write("m.csv", "VX;vy;vz;x;y;z\r\n2;0;0;-2,5;1;0,5\r\n\r\n0;0;0;9;9;9\r\n"))
        .unwrap()
        .value;
    let [Some(touch), None] = touches(&meshes::obj(), &meshes::obj(), &courses)[..] else {
        panic!("one hit, one miss")
    };
    assert_near([touch.time], [0.25]);
    assert_near(touch.point, [0.0, 1.0, 0.5]);
    assert_near(touch.normal, [-1.0, 0.0, 0.0]);
}

#[test]
fn a_touch_is_found_after_any_number_of_turns() {
    let floor = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n";
    let spinning =
        Course { position: Some([0.0, 0.0, 0.75]), angular_velocity: Some([0.0, 0.0, 1e3]), ..Course::default() };
    let sinking = Course { velocity: Some([0.0, 0.0, -1.0]), ..spinning };
    let [None, Some(touch)] = touches(floor, &meshes::obj(), &[spinning, sinking])[..] else { panic!("a miss, a hit") };
    assert_near([touch.time], [0.75]);
}

#[test]
fn a_fault_in_a_motion_file_has_its_line() {
    let faults = [
        ("x,y\n1,2\n", 1, "\"z\" is missing"),
        ("x,y,z,x\n1,2,3,4\n", 1, "twice"),
        ("x,y,zz\n1,2,3\n", 1, "zz"),
        ("x,y,z\n1,2,3\n1,,3\n", 3, "not empty"),
        ("x,y,z\n1,2,inf\n", 2, "finite"),
        ("qx,qy,qz,qw\n0,0,0,0\n", 2, "zero"),
    ];
    for (text, line, cause) in faults {
        let error = Course::read_all(Folder::new().write("m.csv", text)).unwrap_err();
        assert!(error.line() == Some(line) && error.cause().contains(cause), "{error}");
    }
}

#[test]
fn with_no_motion_a_small_mesh_is_not_aimed_through_a_hole() {
    let posts = "v 0 -50 0\nv 0 -60 0\nv 0 -55 9\nv 0 50 0\nv 0 60 0\nv 0 55 9\nf 1 2 3\nf 4 5 6\n";
    assert!(touches(posts, &meshes::obj(), &[Course::default()])[0].unwrap().time > 0.0);
}
