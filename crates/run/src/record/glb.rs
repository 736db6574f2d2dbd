//! A trajectory as a glTF animation: a node for each body, with its shape, its colour and its samples as keys.
//! Each joint is a node at its anchor on its second body, and a distance has a cord too.

use crate::look::{self, Color, Piece, Role, Surface, narrow};
use crate::{Recorder, Simulation, joint_word};
use carom::{JointRef, Pose};
use carom_io::{Error, OutputFile, Result, memory};
use carom_world::internal::joint_facts;
use gltf::binary::{Glb, Header};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::f64::consts::FRAC_1_SQRT_2;
use std::path::Path;
use std::sync::Arc;

/// The sizes of a GLB's parts are 32-bit numbers.
const MOST_BYTES: usize = u32::MAX as usize;
/// The bytes that the JSON of a node takes in memory, and that of the two channels of a body that moves.
const NODE_MEMORY: usize = 2000;
const TRACK_MEMORY: usize = 16_000;
/// glTF has y up. The bodies are children of a node with this rotation, so they keep the scene's own coordinates.
const Z_UP: [f64; 4] = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];

/// The numbers that glTF has from OpenGL.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// One body's keys, from the first sample until it leaves play.
#[derive(Clone, Default)]
struct Track {
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    /// Only a cord has these.
    scales: Vec<[f32; 3]>,
}

impl Track {
    fn push(&mut self, pose: &Pose) -> Result<()> {
        memory::push(&mut self.positions, narrow(pose.position))?;
        memory::push(&mut self.rotations, pose.rotation.coords.cast().into())
    }
}

pub(super) struct Animation {
    file: OutputFile,
    document: Document,
    times: Vec<f32>,
    /// One for each actor, and then one for each cord. Each is that of the node with its number.
    tracks: Vec<Track>,
}

fn cords(simulation: &Simulation) -> impl Iterator<Item = (JointRef<'_>, Piece)> {
    simulation.world().joints().filter_map(|joint| Some((joint, look::cord(&joint, &joint.state())?)))
}

impl Animation {
    pub fn new(path: &Path, simulation: &Simulation) -> Result<Self> {
        let tracks = vec![Track::default(); simulation.actors().len() + cords(simulation).count()];
        let document = Document::of(simulation).map_err(|error| error.in_file(path))?;
        Ok(Self { file: OutputFile::create(path)?, document, times: Vec::new(), tracks })
    }

    fn too_large(&self) -> Error {
        Error::input("a .glb file can't be over 4 GB; lower --fps or world.duration").in_file(self.file.path())
    }
}

impl Recorder for Animation {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        // Keys are in single precision, and must rise.
        if self.times.last() == Some(&(time as f32)) {
            return Ok(());
        }
        memory::push(&mut self.times, time as f32)?;
        let mut keys = 0;
        for sampled in simulation.states_at(time) {
            let (actor, state) = sampled?;
            self.tracks[actor.id.index()].push(&state.pose)?;
            keys += self.times.len();
        }
        let mut tracks = self.tracks[simulation.actors().len()..].iter_mut();
        for sampled in simulation.joints_at(time) {
            let (joint, state) = sampled?;
            if let Some(cord) = look::cord(&joint, &state)
                && let Some(track) = tracks.next()
            {
                track.push(&cord.pose).and(memory::push(&mut track.scales, narrow(cord.scale)))?;
                keys += 2 * self.times.len();
            }
        }
        if keys * size_of::<[f32; 7]>() > MOST_BYTES { Err(self.too_large()) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, simulation: &Simulation) -> Result<()> {
        let keys: usize = self.tracks.iter().map(|track| track.positions.len()).sum();
        self.document.bytes.try_reserve_exact(keys * size_of::<[f32; 7]>() + size_of_val(&self.times[..]))?;
        let json = simulation.movers().count() * TRACK_MEMORY + self.document.nodes.len() * NODE_MEMORY;
        memory::check(json, 1, "to write the animation")?;
        for (node, track) in self.tracks.iter().enumerate().filter(|(_, track)| !track.positions.is_empty()) {
            self.document.animate(node, track, &self.times);
        }
        let (json, bin) = (self.document.json().to_string().into_bytes(), &self.document.bytes);
        // Each of the two chunks has a header of 8 bytes, and the file one of 12.
        let length = u32::try_from(28 + json.len().next_multiple_of(4) + bin.len()).map_err(|_| self.too_large())?;
        let header = Header { magic: *b"glTF", version: 2, length };
        let glb = Glb { header, json: json.into(), bin: (!bin.is_empty()).then(|| bin.into()) };
        glb.to_writer(&mut self.file).map_err(|error| match error {
            gltf::Error::Io(error) => Error::from(error).in_file(self.file.path()),
            other => Error::failure(other),
        })?;
        self.file.commit()
    }
}

/// The lists of a glTF file. The first nodes are the actors' and then the cords', in order, and the last is the root.
#[derive(Default)]
struct Document {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The accessor of the first so many sample times.
    clocks: HashMap<usize, usize>,
}

/// What has been added already, so that bodies which are alike share it.
#[derive(Default)]
struct Shared {
    primitives: HashMap<*const Surface, Value>,
    materials: HashMap<(Color, u64), usize>,
    meshes: HashMap<(*const Surface, usize), usize>,
}

fn add(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

fn node_at(pose: &Pose) -> Value {
    json!({ "translation": pose.position.as_slice(), "rotation": pose.rotation.coords.as_slice() })
}

impl Document {
    fn of(simulation: &Simulation) -> Result<Self> {
        let (mut document, mut shared) = (Self::default(), Shared::default());
        let mut looks = look::of_actors(simulation, 1.0)?;
        looks.iter_mut().for_each(|pieces| pieces.retain(|piece| piece.role.is_drawn(false)));
        let surfaces: HashMap<_, _> =
            looks.iter().flatten().map(|it| (Arc::as_ptr(&it.surface), &it.surface)).collect();
        let sizes =
            surfaces.values().map(|surface| size_of_val(&surface.vertices[..]) + size_of_val(&surface.faces[..]));
        document.bytes.try_reserve_exact(sizes.sum())?;
        let nodes =
            looks.iter().map(|pieces| 1 + pieces.len()).sum::<usize>() + 2 * simulation.world().joints().count();
        let json = nodes * NODE_MEMORY + (surfaces.len() + simulation.movers().count()) * TRACK_MEMORY;
        memory::check(json + document.bytes.capacity() / 2, 1, "to write the animation")?;
        document.nodes.extend(simulation.world().bodies().map(|body| node_at(&body.state().pose)));
        for (joint, cord) in cords(simulation) {
            let node = document.piece(&cord, &mut shared);
            document.nodes[node]["name"] = json!(format!("{} (cord)", joint.name()));
        }
        let roots = document.nodes.len();
        for (node, (actor, pieces)) in simulation.actors().iter().zip(&looks).enumerate() {
            let drawn = pieces.iter().filter(|piece| !piece.surface.faces.is_empty());
            let children: Vec<usize> = drawn.map(|piece| document.piece(piece, &mut shared)).collect();
            document.nodes[node]["name"] = json!(&*actor.name);
            if !children.is_empty() {
                document.nodes[node]["children"] = json!(children);
            }
        }
        simulation.world().joints().try_for_each(|joint| document.joint(simulation, &joint))?;
        let root = json!({ "name": "Carom", "rotation": Z_UP, "children": Vec::from_iter(0..roots) });
        document.nodes.push(without_empty_lists(root));
        Ok(document)
    }

    /// Adds a node whose x is along the joint's axis, with the joint's type, bodies and limits as its extras.
    fn joint(&mut self, simulation: &Simulation, joint: &JointRef) -> Result<()> {
        let body = simulation.world().body(joint.b())?;
        let mut node =
            node_at(&Pose::new(body.state().pose.to_local(joint.state().anchors[1]), joint_facts(joint).frames[1]));
        let a = joint.a().and_then(|id| simulation.actor(id)).map(|actor| &*actor.name);
        node["name"] = json!(joint.name());
        node["extras"] =
            json!({ "joint": joint_word(joint.kind()), "a": a, "b": body.name(), "limits": joint.limits() });
        let child = json!(add(&mut self.nodes, node));
        match &mut self.nodes[joint.b().index()]["children"] {
            Value::Array(children) => children.push(child),
            none => *none = json!([child]),
        }
        Ok(())
    }

    fn piece(&mut self, piece: &Piece, shared: &mut Shared) -> usize {
        let (surface, paint) = (Arc::as_ptr(&piece.surface), (piece.color, piece.opacity.to_bits()));
        let material = *shared.materials.entry(paint).or_insert_with(|| add(&mut self.materials, material(piece)));
        let mesh = *shared.meshes.entry((surface, material)).or_insert_with(|| {
            let mut primitive =
                shared.primitives.entry(surface).or_insert_with(|| self.primitive(&piece.surface)).clone();
            primitive["material"] = json!(material);
            add(&mut self.meshes, json!({ "primitives": [primitive] }))
        });
        let mut node = node_at(&piece.pose);
        (node["mesh"], node["scale"]) = (json!(mesh), json!(piece.scale.as_slice()));
        add(&mut self.nodes, node)
    }

    fn primitive(&mut self, surface: &Surface) -> Value {
        let [positions, normals] = [0, 1].map(|i| {
            self.floats(&surface.vertices.iter().map(|vertex| vertex[i]).collect::<Vec<_>>(), Some(ARRAY_BUFFER))
        });
        let view =
            self.view(surface.faces.iter().flatten().map(|index| index.to_le_bytes()), Some(ELEMENT_ARRAY_BUFFER));
        let count = 3 * surface.faces.len();
        let indices = json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": count, "type": "SCALAR" });
        json!({ "attributes": { "POSITION": positions, "NORMAL": normals }, "indices": add(&mut self.accessors, indices) })
    }

    fn view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(words.flatten());
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        add(&mut self.views, view)
    }

    /// Adds an accessor of numbers or vectors.
    fn floats<const N: usize>(&mut self, items: &[[f32; N]], target: Option<u32>) -> usize {
        let view = self.view(items.iter().flatten().map(|number| number.to_le_bytes()), target);
        let [min, max] = [f32::min, f32::max]
            .map(|further| (0..N).filter_map(|i| items.iter().map(|item| item[i]).reduce(further)).collect::<Vec<_>>());
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        let accessor = json!({
            "bufferView": view, "componentType": FLOAT, "count": items.len(), "type": kind, "min": min, "max": max
        });
        add(&mut self.accessors, accessor)
    }

    fn animate(&mut self, node: usize, track: &Track, times: &[f32]) {
        let keys = track.positions.len();
        if !self.clocks.contains_key(&keys) {
            let clock = self.floats::<1>(times[..keys].as_chunks().0, None);
            self.clocks.insert(keys, clock);
        }
        self.channel(node, "translation", "LINEAR", self.clocks[&keys], &track.positions);
        self.channel(node, "rotation", "LINEAR", self.clocks[&keys], &track.rotations);
        if !track.scales.is_empty() {
            self.channel(node, "scale", "LINEAR", self.clocks[&keys], &track.scales);
        }
        // glTF can't hide a node, so one that leaves play shrinks to nothing.
        if let Some(&gone) = times.get(keys) {
            let clock = self.floats(&[[times[0]], [gone]], None);
            self.channel(node, "scale", "STEP", clock, &[[1.0; 3], [0.0; 3]]);
        }
    }

    fn channel<const N: usize>(&mut self, node: usize, path: &str, between: &str, clock: usize, keys: &[[f32; N]]) {
        let output = self.floats(keys, None);
        let sampler = add(&mut self.samplers, json!({ "input": clock, "output": output, "interpolation": between }));
        self.channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    }

    fn json(&self) -> Value {
        let buffer = (!self.bytes.is_empty()).then(|| json!({ "byteLength": self.bytes.len() }));
        let animation = json!({ "name": "Run", "samplers": self.samplers, "channels": self.channels });
        without_empty_lists(json!({
            "asset": { "version": "2.0", "generator": concat!("Carom ", env!("CARGO_PKG_VERSION")) },
            "scene": 0,
            "scenes": [{ "nodes": [self.nodes.len() - 1] }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": self.materials,
            "animations": (!self.channels.is_empty()).then_some(animation).as_slice(),
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": buffer.as_slice(),
        }))
    }
}

/// glTF allows no list to be empty.
fn without_empty_lists(mut object: Value) -> Value {
    if let Some(entries) = object.as_object_mut() {
        entries.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

fn material(piece: &Piece) -> Value {
    let [red, green, blue] = piece.color.0;
    let [red, green, blue, _] =
        color::AlphaColor::from_rgb8(red, green, blue).convert::<color::LinearSrgb>().components;
    let factor = [red.min(1.0), green.min(1.0), blue.min(1.0), piece.opacity as f32];
    json!({
        "pbrMetallicRoughness": { "baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 0.45 },
        "alphaMode": if piece.opacity < 1.0 { "BLEND" } else { "OPAQUE" },
        "doubleSided": piece.role != Role::Plane,
    })
}
