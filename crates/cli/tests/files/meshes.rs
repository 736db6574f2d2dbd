//! Mesh files as exporters write them.

use super::{Folder, assemblies};
use base64::Engine;
use carom_io::Error;
use carom_mesh_files::{MeshReport, read_mesh};
use carom_run::Simulation;
use serde_json::json;

pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.5]];
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

pub fn inspect(name: &str, bytes: impl AsRef<[u8]>) -> Result<MeshReport, Error> {
    read_mesh(Folder::new().write(name, bytes)).map(|mesh| MeshReport::new(&mesh.value))
}

/// The one warning that a file gets, without its folder.
#[track_caller]
pub fn warning(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let warnings = read_mesh(Folder::new().write(name, bytes)).unwrap().warnings;
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    warning[warning.find(name).unwrap()..].into()
}

pub fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

fn corner_bytes(corners: impl IntoIterator<Item = [f32; 3]>) -> Vec<u8> {
    corners.into_iter().flatten().flat_map(f32::to_le_bytes).collect()
}

pub fn obj() -> String {
    lines(CORNERS, |[x, y, z]| format!("v {x} {y} {z}"))
        + &lines(FACES, |[a, b, c]| format!("f {} {} {}", a + 1, b + 1, c + 1))
}

fn text_stl() -> String {
    let corners = |face: [u32; 3]| lines(face.map(|i| CORNERS[i as usize]), |[x, y, z]| format!("vertex {x} {y} {z}"));
    let facets = lines(FACES, |face| format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet", corners(face)));
    format!("solid my part\n{facets}endsolid my part\n")
}

fn binary_stl() -> Vec<u8> {
    let facet = |face: [u32; 3]| [vec![0; 12], corner_bytes(face.map(|i| CORNERS[i as usize])), vec![0; 2]].concat();
    [format!("{:80}", "solid part").into_bytes(), 4u32.to_le_bytes().into(), FACES.map(facet).concat()].concat()
}

fn ply_header(format: &str) -> String {
    let axes = lines(["x", "y", "z"], |axis| format!("property float {axis}"));
    format!(
        "ply\nformat {format} 1.0\nelement vertex 4\n{axes}element face 4\nproperty list uchar int vertex_indices\nend_header\n"
    )
}

fn text_ply() -> String {
    ply_header("ascii")
        + &lines(CORNERS, |[x, y, z]| format!("{x} {y} {z}"))
        + &lines(FACES, |[a, b, c]| format!("3 {a} {b} {c}"))
}

fn binary_ply() -> Vec<u8> {
    let faces = FACES.map(|face| [vec![3], face.map(u32::to_le_bytes).concat()].concat()).concat();
    [ply_header("binary_little_endian").into_bytes(), corner_bytes(CORNERS), faces].concat()
}

fn off() -> String {
    format!(
        "OFF\n4 4 6\n{}{}",
        lines(CORNERS, |[x, y, z]| format!("{x} {y} {z}")),
        lines(FACES, |[a, b, c]| format!("3 {a} {b} {c}"))
    )
}

fn gltf_buffer() -> Vec<u8> {
    [corner_bytes(CORNERS), FACES.into_iter().flatten().flat_map(u32::to_le_bytes).collect()].concat()
}

/// The solid is mirrored by one node, and mirrored back by its parent.
fn gltf(uri: Option<&str>) -> String {
    let buffer = uri.map_or(json!({ "byteLength": 96 }), |uri| json!({ "byteLength": 96, "uri": uri }));
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "scale": [-0.5, 1, 1], "children": [1] }, { "scale": [-2, 1, 1], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5125, "count": 12, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 96 }],
        "buffers": [buffer],
    });
    document.to_string()
}

fn embedded_gltf() -> String {
    let data = base64::prelude::BASE64_STANDARD.encode(gltf_buffer());
    gltf(Some(&format!("data:application/octet-stream;base64,{data}")))
}

fn glb() -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [chunk(b"JSON", format!("{:1000}", gltf(None)).as_bytes()), chunk(b"BIN\0", &gltf_buffer())].concat();
    [b"glTF", &2u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks[..]].concat()
}

/// The solid hangs from a joint of scale `joint`, which was bound at the scale `1 / unbinding`. Its own node is in an
/// armature that is scaled by 0.01.
fn skinned_gltf(joint: f32, unbinding: f32) -> serde_json::Value {
    let matrix = (0..16).map(|entry| {
        if entry == 15 {
            1.0
        } else if entry % 5 == 0 {
            unbinding
        } else {
            0.0
        }
    });
    let skin = [matrix.flat_map(f32::to_le_bytes).collect(), vec![0; 16], [255, 0, 0, 0].repeat(4)].concat();
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(skin));
    let mut document: serde_json::Value = serde_json::from_str(&embedded_gltf()).unwrap();
    let mut add = |list: &str, item| document[list].as_array_mut().unwrap().push(item);
    add("buffers", json!({ "byteLength": 96, "uri": uri }));
    add("bufferViews", json!({ "buffer": 1, "byteLength": 96 }));
    add("accessors", json!({ "bufferView": 1, "componentType": 5126, "count": 1, "type": "MAT4" }));
    for start in [64, 80] {
        add(
            "accessors",
            json!({ "bufferView": 1, "byteOffset": start, "componentType": 5121, "count": 4, "type": "VEC4" }),
        );
    }
    document["meshes"][0]["primitives"][0]["attributes"] = json!({ "POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4 });
    document["nodes"] = json!([{ "scale": [0.01, 0.01, 0.01], "children": [1] }, { "mesh": 0, "skin": 0 }, { "scale": vec![joint; 3] }]);
    document["skins"] = json!([{ "joints": [2], "inverseBindMatrices": 2 }]);
    document["scenes"] = json!([{ "nodes": [0, 2] }]);
    document
}

/// One tetrahedron in every format.
pub fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("part.obj", obj().into()),
        ("text.stl", text_stl().into()),
        ("binary.STL", binary_stl()),
        ("text.ply", text_ply().into()),
        ("binary.ply", binary_ply()),
        ("part.gltf", embedded_gltf().into()),
        ("part.glb", glb()),
        ("skinned.gltf", skinned_gltf(0.5, 2.0).to_string().into()),
        ("part.off", off().into()),
        ("part.3mf", assemblies::three_mf(&assemblies::model())),
        ("part.dae", assemblies::collada().into()),
    ]
}

pub fn assert_tetrahedron(name: &str, report: Result<MeshReport, Error>) {
    let report = report.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!((report.triangles, report.min, report.max), (4, [0.0; 3], [2.0, 3.0, 1.5]), "{name}");
    assert!((report.volume.unwrap() - 1.5).abs() < 1e-12, "{name}");
    assert!(!report.notes.iter().any(|note| note.contains("inwards")), "{name}");
}

#[test]
fn every_format_gives_the_same_solid() {
    for (name, bytes) in every_format() {
        assert_tetrahedron(name, inspect(name, bytes));
    }
    let folder = Folder::new();
    folder.write("my data.bin", gltf_buffer());
    let mesh = read_mesh(folder.write("apart.gltf", gltf(Some("my%20data.bin"))));
    assert_tetrahedron("apart.gltf", mesh.map(|mesh| MeshReport::new(&mesh.value)));
}

#[test]
fn text_formats_take_any_encoding_and_line_end() {
    for (name, text) in [
        ("a.obj", obj()),
        ("a.stl", text_stl()),
        ("a.ply", text_ply()),
        ("a.off", off()),
        ("a.dae", assemblies::collada()),
    ] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        for form in [utf16, text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into()] {
            assert_tetrahedron(name, inspect(name, form));
        }
    }
}

#[test]
fn obj_quirks_change_nothing() {
    let quirks = [
        ("1.5", "1,5"),
        ("1.5", "0.15D+01"),
        ("v 2 0 0", "v 2 0 0 0.5"),
        ("v 2 0 0", "v\t2 \\\n 0 0 1 0 0 1 # red"),
        ("f 2 3 4", "vn nan nan nan\nl 1 2 3\nusemtl\nmtllib C:\\gone\\\nf -3//1 -2//1 -1//1"),
    ];
    for (plain, quirk) in quirks {
        assert_tetrahedron(quirk, inspect("a.obj", obj().replace(plain, quirk)));
    }
}

#[test]
fn an_obj_keeps_the_numbers_of_its_vertices() {
    let mesh = read_mesh(Folder::new().write("a.obj", obj())).unwrap().value;
    assert_eq!(mesh.faces(), FACES);
    assert_eq!(mesh.vertices().iter().map(|&vertex| vertex.cast().into()).collect::<Vec<[f32; 3]>>(), CORNERS);
}

#[test]
fn a_binary_stl_may_be_padded_but_not_have_uncounted_triangles() {
    assert_tetrahedron("padded", inspect("a.stl", [binary_stl(), vec![0; 2000]].concat()));
    let more = [&binary_stl()[..], &binary_stl()[84..]].concat();
    assert!(inspect("a.stl", more).unwrap_err().cause().contains("says 4 triangles, but the file holds 8"));
}

#[test]
fn ply_quirks_change_nothing() {
    let quirks = [
        ("1.0\n", "1.0\nCreated by an exporter\n\ncomment end_header\n"),
        ("property float x", "  PROPERTY float X"),
        ("\n3 0", "\n\n3 0"),
        ("1.5", "1,5"),
        ("2 0 0", "2. .0 0.e-05"),
        ("element face", "element my.notes 0\nproperty int64 id\nelement face"),
    ];
    for (plain, quirk) in quirks {
        assert_tetrahedron(quirk, inspect("a.ply", text_ply().replace(plain, quirk)));
    }
    let more = "float z\nproperty float nx\nproperty float nx\nproperty uchar scalar_Distance_[<0.1]";
    let rows = lines(CORNERS, |[x, y, z]| format!("{x} {y} {z} nan -1.#IND00 255.0"));
    let faces = lines(FACES, |[a, b, c]| format!("3 {a} {b} {c}"));
    assert_tetrahedron(more, inspect("a.ply", ply_header("ascii").replace("float z", more) + &rows + &faces));
}

#[test]
fn a_binary_ply_may_have_64_bit_integers() {
    let header = ply_header("binary_big_endian").replace("float x", "int64 x").replace("uchar int", "uchar uint64");
    let vertex =
        |[x, y, z]: [f32; 3]| [&(x as i64).to_be_bytes()[..], &y.to_be_bytes(), &z.to_be_bytes(), &[255; 10]].concat();
    let face = |face: [u32; 3]| [vec![3], face.map(|corner| u64::from(corner).to_be_bytes()).concat()].concat();
    let header = header.replace("float z", "float z\nproperty int64 label\nproperty float16 weight").into_bytes();
    assert_tetrahedron(
        "int64",
        inspect("a.ply", [header, CORNERS.map(vertex).concat(), FACES.map(face).concat()].concat()),
    );
}

#[test]
fn off_quirks_change_nothing() {
    let quirks = [
        ("OFF\n", "OFF"),
        ("OFF\n", ""),
        ("OFF\n4 4 6", "# made by hand\nSTCNOFF 4 4 # counts\n"),
        ("2 0 0", "2 0 0 255 0 0 255"),
        ("3 1 2 3", "3\t1 2 3 0.5 0.5 0.5"),
    ];
    for (plain, quirk) in quirks {
        assert_tetrahedron(quirk, inspect("a.off", off().replace(plain, quirk)));
    }
}

#[test]
fn a_face_of_two_corners_is_passed_over_with_a_warning() {
    let forms = [
        ("a.obj", obj().replace("f 2 3 4", "f 1 2\nf 2 3 4\nf 3"), "a.obj:8: 2 faces with under 3 corners"),
        ("a.off", off().replace("4 4 6", "4 5 6") + "2 0 1", "a.off:11: a face with under 3 corners"),
        ("a.ply", text_ply().replace("face 4", "face 5") + "2 0 1", "a.ply:18: a face with under 3 corners"),
    ];
    for (name, text, wanted) in forms {
        assert!(warning(name, &text).starts_with(wanted), "{}", warning(name, &text));
        assert_tetrahedron(name, inspect(name, &text));
        let folder = Folder::new();
        folder.write(name, text);
        let scene = folder.scene(&format!("bodies = [{{ shape = {{ type = 'mesh', file = '{name}' }} }}]"));
        assert!(Simulation::start(&scene).unwrap().warnings()[0].contains(wanted));
    }
}

#[test]
fn a_negative_scale_mirrors_a_mesh_or_a_hull_and_keeps_its_mass() {
    let folder = Folder::new();
    folder.write("a.obj", obj());
    for (scale, factors) in
        [("[-1, 1, 2]", [-1.0, 1.0, 2.0]), ("[-1, -2, 1]", [-1.0, -2.0, 1.0]), ("-1", [-1.0_f64; 3])]
    {
        for kind in ["mesh", "hull"] {
            let shape = format!("{{ type = '{kind}', file = 'a.obj', scale = {scale} }}");
            let simulation = Simulation::start(&folder.scene(&format!("bodies = [{{ shape = {shape} }}]"))).unwrap();
            let (_, body) = simulation.movers().next().unwrap();
            super::assert_near([body.mass()], [1500.0 * factors.iter().product::<f64>().abs()]);
            super::assert_near(
                body.state().center_of_mass.into(),
                [0.5 * factors[0], 0.75 * factors[1], 0.375 * factors[2]],
            );
            if let carom::ShapeKind::Mesh { mesh, .. } = body.shape().kind() {
                assert_eq!(MeshReport::new(mesh).notes, [""; 0]);
            }
        }
    }
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    assert_eq!(inspect("a.gltf", skinned_gltf(3.0, 2.0).to_string()).unwrap().max, [12.0, 18.0, 9.0]);
    let mut damaged = skinned_gltf(3.0, 2.0);
    damaged["skins"][0]["joints"][0] = json!(7);
    assert!(warning("a.gltf", damaged.to_string()).contains("as they were bound"));
    assert_tetrahedron("damaged skin", inspect("a.gltf", damaged.to_string()));
}

#[test]
fn a_required_extension_that_may_change_the_shape_is_warned_of() {
    let text = embedded_gltf().replacen('{', r#"{"extensionsRequired":["KHR_materials_unlit","ACME_warp"],"#, 1);
    assert!(warning("a.gltf", &text).contains("\"ACME_warp\""));
    assert_tetrahedron("extension", inspect("a.gltf", text));
}

#[test]
fn far_coordinates_in_text_keep_their_digits() {
    let ply = inspect("a.ply", text_ply().replace("1.5", "4500000.125")).unwrap();
    let placed = embedded_gltf().replace("\"children\"", "\"translation\":[0,0,4499998.625],\"children\"");
    assert_eq!([ply.max[2], inspect("a.gltf", placed).unwrap().max[2]], [4500000.125; 2]);
}

#[test]
fn a_gltf_node_is_scaled_then_turned_then_moved() {
    let moved = r#""rotation":[0,0,0.7071068,0.7071068],"translation":[10,0,0],"children""#;
    let by_matrix = r#""matrix":[0,-0.5,0,0,-1,0,0,0,0,0,1,0,10,0,0,1]"#;
    for (plain, placed) in [("\"children\"", moved), ("\"scale\":[-0.5,1,1]", by_matrix)] {
        let report = inspect("a.gltf", embedded_gltf().replace(plain, placed)).unwrap();
        super::assert_near(report.min, [7.0, 0.0, 0.0]);
        super::assert_near(report.max, [10.0, 2.0, 1.5]);
    }
}

#[test]
fn what_is_not_geometry_in_a_gltf_is_not_judged() {
    let quirks = [
        ("\"POSITION\"", r#""_BATCHID":1,"POSITION""#),
        ("\"asset\"", r#""textures":[{"extensions":{"EXT_texture_webp":{"source":0}}}],"asset""#),
        ("\"asset\"", r#""animations":[{"channels":[{"sampler":0,"target":{"path":"pointer"}}]}],"asset""#),
        ("[0]}]", "[0]},{}]"),
        ("\"SCALAR\"}", r#""SCALAR"},{"componentType":5126,"count":3,"type":"VEC3"},{"componentType":5124}"#),
        ("\"}],\"meshes\"", r#""},{"byteLength":8,"uri":"animation.bin"}],"meshes""#),
        ("\"count\":4", "\"count\":4.0"),
        ("\"mesh\":0", "\"mesh\":0e0"),
    ];
    for (plain, quirk) in quirks {
        assert!(embedded_gltf().contains(plain));
        assert_tetrahedron(quirk, inspect("a.gltf", embedded_gltf().replace(plain, quirk)));
    }
}

#[test]
fn a_concave_polygon_keeps_its_area_from_any_first_corner() {
    for first in 0..6 {
        let face = (0..6).map(|i| format!(" {}", 1 + (first + i) % 6)).collect::<String>();
        let text = format!("v 0 0 0\nv 3 0 0\nv 3 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nf{face}\n");
        assert_eq!(inspect("l.obj", text).unwrap().area, 5.0);
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let faults = [
        ("a.obj", obj().replace("v 2", "v inf"), Some(2), "finite"),
        ("a.obj", obj().replace("1.5", "-1.#IND00"), Some(4), "finite"),
        ("a.obj", obj().replace("f 2 3 4\n", &"\0".repeat(4096)), None, "cut short"),
        ("a.obj", obj() + "f 1 2 5\n", Some(9), "only 4"),
        ("a.off", off().replace("3 1 2 3", "3 1 2 4"), Some(10), "only 4"),
        ("a.off", off().replace("3 1 2 3", "4 1 2 3"), Some(10), "should have 4 corners"),
        ("a.off", off().replace("4 4 6", "4 3 6"), Some(10), "more than its header"),
        ("a.off", off().replace("4 4 6", "4 5 6"), None, "cut short"),
        ("a.off", off().replace("OFF", "4OFF"), Some(1), "three dimensions"),
        ("a.zae", "PK\u{3}\u{4}".into(), None, "unpack"),
        ("a.STP", "ISO-10303-21;".into(), None, "export a mesh"),
        ("a.stl", "ISO-10303-21;".into(), None, "export a mesh"),
        ("a.f3d", "PK\u{3}\u{4}".into(), None, "export a mesh"),
        ("a.gltf", embedded_gltf().replacen("\"bufferView\":0,", "", 1), None, "accessor 0 has no data"),
        ("a.obj", "v 0 0 0\n".into(), None, "no faces"),
        ("a.stl", text_stl().replace("endsolid my part", ""), None, "cut short"),
        ("a.stl", text_stl().replacen("vertex 0 3 0", "vertex 0 3", 1), Some(5), "3 coordinates"),
        ("a.ply", text_ply().replace("3 1 2 3", "3 1 2 7"), Some(17), "vertex 7"),
        ("a.ply", text_ply().replace("2 0 0", "\n2 0 nan"), Some(12), "finite"),
        ("a.ply", text_ply().replace("face 4", "face 3"), None, "more than its header"),
        ("a.ply", text_ply().replace("float z", "float depth"), None, "x, y, z"),
        ("a.ply", text_ply().replace("property float y", "proprety float y"), Some(5), "PLY header"),
        ("a.gltf", embedded_gltf().replace("2.0", "1.0"), None, "version 2"),
        ("a.gltf", gltf(None).replacen('{', r#"{"extensionsUsed":["EXT_mesh_gpu_instancing"],"#, 1), None, "instances"),
        ("a.ply", text_ply().replace("3 1 2 3", "4294967295 1 2 3"), Some(17), "element"),
        ("a.ply", text_ply().replace("end_", "element a 150\nelement b 150\nend_"), None, "can hold"),
        ("a.gltf", gltf(Some("data:;base64,")).replace(":12,", ":90000000,"), None, "triangles in a mesh"),
        ("a.gltf", gltf(Some("gone.bin")), None, "gone.bin"),
        ("a.fbx", obj(), None, "export it as"),
    ];
    for (name, text, line, cause) in faults {
        let error = inspect(name, text).unwrap_err();
        assert!(error.is_bad_input() && error.file().unwrap().ends_with(name), "{error}");
        assert!(error.line() == line && error.cause().contains(cause), "{error}");
    }
}

#[test]
fn a_binary_file_that_is_cut_short_is_refused() {
    for (name, bytes) in [
        ("a.stl", binary_stl()),
        ("a.ply", binary_ply()),
        ("a.glb", glb()),
        ("a.3mf", assemblies::three_mf(&assemblies::model())),
    ] {
        for length in 0..bytes.len() {
            assert!(inspect(name, &bytes[..length]).is_err(), "{name} at {length} bytes");
        }
    }
}
