//! 3MF and COLLADA files: their units, axes, transforms and instances.

use super::meshes::{CORNERS, FACES, assert_tetrahedron, inspect, lines, warning};
use super::{Folder, assert_near};
use carom_io::Error;
use carom_mesh_files::MeshReport;
use carom_run::Simulation;
use std::io::{Cursor, Write};

const ITEM: &str = r#"<item objectid="1"/>"#;

/// The main part of a 3MF, with the tetrahedron in millimetres.
pub fn model() -> String {
    let in_millimetres = CORNERS.map(|corner| corner.map(|x| 1000.0 * x));
    let vertices = lines(in_millimetres, |[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#));
    let triangles = lines(FACES, |[a, b, c]| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:p="urn:p" xmlns:m="urn:m">
<metadata name="Title">Nut &amp; bolt</metadata>
<resources><object id="1"><mesh><vertices>
{vertices}</vertices><triangles>
{triangles}</triangles></mesh></object></resources>
<build>{ITEM}</build></model>"#
    )
}

/// An archive whose main part is `main`, and which has the plain model as another.
pub fn three_mf(main: &str) -> Vec<u8> {
    let relationships = r#"<Relationships><Relationship Type="http://x/thumbnail" Target="/a.png"/>
        <Relationship Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel" Target="/3D/Main.model"/>
        </Relationships>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("3D/Objects/a.model", &*model()), ("_rels/.rels", relationships), ("3D/main.model", main)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const INSTANCE: &str = r##"<instance_geometry url="#part"/>"##;

/// The tetrahedron in metres with z up. Each corner has a normal's number before its vertex's.
pub fn collada() -> String {
    let vertices = CORNERS.map(|[x, y, z]| format!("{x} {y} {z}")).join(" ");
    let corners = FACES.map(|[a, b, c]| format!("0 {a} 0 {b} 0 {c}")).join(" ");
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.0">
<asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="part"><mesh>
<source id="positions"><float_array id="numbers" count="12">{vertices}</float_array><technique_common>
<accessor source="#numbers" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source><vertices id="vertices"><input semantic="POSITION" source="#positions"/></vertices>
<triangles><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#vertices" offset="1"/>
<p>{corners}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="other"/><visual_scene id="scene">
<node id="part">{INSTANCE}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##
    )
}

#[track_caller]
fn changed(text: String, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text, |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn of_3mf(changes: &[(&str, &str)]) -> Result<MeshReport, Error> {
    inspect("a.3mf", three_mf(&changed(model(), changes)))
}

fn of_collada(changes: &[(&str, &str)]) -> Result<MeshReport, Error> {
    inspect("a.dae", changed(collada(), changes))
}

#[track_caller]
fn assert_solid(report: Result<MeshReport, Error>, min: [f64; 3], max: [f64; 3], volume: f64) {
    let report = report.unwrap();
    assert_near(report.min, min);
    assert_near(report.max, max);
    assert_near([report.volume.unwrap()], [volume]);
    assert!(!report.notes.iter().any(|note| note.contains("inwards")));
}

#[test]
fn a_3mf_has_its_unit() {
    for (unit, x) in [("micron", 0.002), ("centimeter", 20.0), ("inch", 50.8), ("foot", 609.6), ("meter", 2000.0)] {
        assert_near([of_3mf(&[("<model", &format!("<model unit='{unit}'"))]).unwrap().max[0]], [x]);
    }
}

#[test]
fn a_3mf_places_components_within_items_from_any_part() {
    // One component is turned a quarter about z and the other is mirrored, and then the item is raised by 1 m.
    let holder = r#"</object><m:colorgroup id="5"><m:color color="red"/></m:colorgroup><object id="2"><components>
        <component objectid="1" transform="0 1 0 -1 0 0 0 0 1 10000 0 0"/>
        <component objectid="1" p:path="/3D/Objects/a.model" transform="-1 0 0 0 1 0 0 0 2 0 0 0"/>
        </components></object></resources>"#;
    let item = r#"<item objectid="2" p:UUID="0" transform="1 0 0 0 1 0 0 0 1 0 0 1000"/>"#;
    let report = of_3mf(&[("</object></resources>", holder), (ITEM, item), ("z=\"1500\"", "z=\"500\"")]);
    assert_solid(report, [-2.0, 0.0, 1.0], [10.0, 3.0, 4.0], 0.5 + 3.0);
}

#[test]
fn what_a_3mf_has_beside_its_model_is_warned_of() {
    let support =
        [("</resources>", "<object id='2' type='support'/></resources>"), ("<build>", "<build><item objectid='2'/>")];
    assert!(warning("a.3mf", three_mf(&changed(model(), &support))).contains("\"support\""));
    assert!(
        warning("a.3mf", three_mf(&model().replace("<model", "<model requiredextensions='p b'"))).contains("\"b\"")
    );
}

#[test]
fn a_collada_file_has_its_unit_and_its_up_axis() {
    assert_solid(of_collada(&[("meter=\"1\"", "meter=\"0.1\"")]), [0.0; 3], [0.2, 0.3, 0.15], 1.5e-3);
    assert_solid(of_collada(&[("Z_UP", "X_UP")]), [-3.0, -1.5, 0.0], [0.0, 0.0, 2.0], 1.5);
    for y_up in [("Z_UP", "Y_UP"), ("<up_axis>Z_UP</up_axis>", "")] {
        assert_solid(of_collada(&[y_up]), [0.0, -1.5, 0.0], [2.0, 0.0, 3.0], 1.5);
    }
    // A scene's `up` takes the place of the file's, and doesn't turn the mesh a second time.
    let folder = Folder::new();
    folder.write("a.dae", collada().replace("Z_UP", "Y_UP"));
    for (up, height) in [("", 3.0), (", up = 'y'", 3.0), (", up = 'z'", 1.5)] {
        let scene = folder.scene(&format!("bodies = [{{ shape = {{ type = 'mesh', file = 'a.dae'{up} }} }}]"));
        assert_near([Simulation::start(&scene).unwrap().movers().next().unwrap().1.shape().bounds().max.z], [height]);
    }
}

#[test]
fn collada_transforms_multiply_in_order_and_a_node_may_be_placed_again() {
    let moved =
        format!("<translate>10 0 0</translate><rotate>0 0 1 90</rotate><node><scale>-2 1 1</scale>{INSTANCE}</node>");
    let by_matrix = format!("<matrix>0 -1 0 10 -2 0 0 0 0 0 1 0 0 0 0 1</matrix>{INSTANCE}");
    for placed in [moved, by_matrix] {
        assert_solid(of_collada(&[(INSTANCE, &placed)]), [7.0, -4.0, 0.0], [10.0, 0.0, 1.5], 3.0);
    }
    let again = r##"<node><translate>0 0 5</translate><instance_node url="#part"/></node></visual_scene></library"##;
    assert_solid(of_collada(&[("</visual_scene></library", again)]), [0.0; 3], [2.0, 3.0, 6.5], 3.0);
}

#[test]
fn a_collada_skin_is_placed_by_its_bind_matrix_and_not_by_its_node() {
    let skin = r##"<library_controllers><controller id="skin"><skin source="#part">
        <bind_shape_matrix>1 0 0 4 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix></skin></controller></library_controllers><scene>"##;
    let node = r##"<scale>9 9 9</scale><instance_controller url="#skin"/>"##;
    assert_solid(of_collada(&[("<scene>", skin), (INSTANCE, node)]), [4.0, 0.0, 0.0], [6.0, 3.0, 1.5], 1.5);
}

/// The file with these vertices, and with these faces in the place of its triangles.
fn with_faces(vertices: &str, tag: &str, faces: &str) -> String {
    let text = collada().replace("0 0 0 2 0 0 0 3 0 0 0 1.5", vertices);
    let (start, end) = (text.find("<triangles>").unwrap(), text.find("</mesh>").unwrap());
    format!("{}<{tag}><input semantic='VERTEX' offset='0'/>{faces}</{tag}>{}", &text[..start], &text[end..])
}

#[test]
fn every_kind_of_collada_face_is_read() {
    let forms = [
        ("polylist", "<vcount>3 3 3 3</vcount><p>0 2 1 0 1 3 <!-- and --> 0 3 2 1 2 3</p>"),
        ("polygons", "<p>0 2 1</p><p>0 1 3</p><p>0 3 2</p><p>1 2 3</p>"),
        ("trifans", "<p>0 2 1 3 2</p><p>1 2 3</p>"),
        ("tristrips", "<p>0 2 1 3 0 2</p>"),
    ];
    for (tag, faces) in forms {
        assert_tetrahedron(tag, inspect("a.dae", with_faces("0 0 0 2 0 0 0 3 0 0 0 1.5", tag, faces)));
    }
    let frame = "0 0 0 3 0 0 3 3 0 0 3 0 1 1 0 2 1 0 2 2 0 1 2 0";
    let holed = with_faces(frame, "polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>");
    assert_eq!(inspect("a.dae", holed).unwrap().area, 8.0);
}

#[test]
fn a_fault_in_an_assembly_is_named() {
    let holds_itself = "<components><component objectid='1'/></components></object>";
    let faults = [
        (of_3mf(&[("x=\"2000\"", "x=\"two\"")]), None, "3d/main.model:6: this is not valid 3MF"),
        (of_3mf(&[("v3=\"1\"", "v3=\"4\"")]), None, "only 4"),
        (of_3mf(&[(ITEM, "<item objectid='9'/>")]), None, "object 9"),
        (of_3mf(&[(ITEM, "<item objectid='1' transform='1 0 0'/>")]), None, "12 numbers"),
        (of_3mf(&[(ITEM, "<item objectid='1' p:path='/gone.model'/>")]), None, "gone.model"),
        (of_3mf(&[("</object>", holds_itself)]), None, "holds itself"),
        (of_collada(&[(INSTANCE, "<instance_node url='#part'/>")]), None, "holds itself"),
        (of_collada(&[(INSTANCE, "<instance_geometry url='b.dae#part'/>")]), Some(10), "b.dae#part"),
        (of_collada(&[(INSTANCE, "<matrix>1 0 0</matrix>")]), Some(10), "16 numbers"),
        (of_collada(&[(" 1.5<", " NaN<")]), Some(4), "finite"),
        (of_collada(&[("0 3</p>", "0</p>")]), Some(7), "in the middle"),
        (of_collada(&[("0 3</p>", "0 4</p>")]), Some(7), "only 4"),
        (of_collada(&[("meter=\"1\"", "meter=\"0\"")]), Some(2), "above 0"),
        (of_collada(&[("</COLLADA>", "")]), None, "cut short"),
    ];
    for (report, line, cause) in faults {
        let error = report.unwrap_err();
        assert!(error.is_bad_input() && error.line() == line && error.cause().contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_small_file_that_places_a_mesh_billions_of_times_is_refused() {
    let many = with_faces(&"1 2 3 ".repeat(3000), "triangles", "<p>0 1 2</p>");
    let level = |n: u32| format!("<node id='n{n}'>{}</node>", format!("<instance_node url='#n{}'/>", n + 1).repeat(2));
    let levels = format!("{}<node id='n40'>{INSTANCE}</node>", lines(0..40, level));
    assert!(inspect("a.dae", many.replace(INSTANCE, &levels)).unwrap_err().cause().contains("triangles in a mesh"));
}
