//! The keys of each type of shape.

use super::{Extent, Grid, Heights, SharedKeys};
use crate::setting::{
    Item, Located, Map, NonNegative, NonZero, Positive, Rotation, Schema, Setting, Sort, Step, Text, Value,
    assign_table, table, words,
};
use carom::{Part, TreeKind};
use carom_io::{Error, Result, choose};
use carom_mesh_files::Up;
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Declares [`Form`], with a table for each word that `type` may be.
macro_rules! forms {
    ($($word:literal => $name:ident,)*) => {
        #[derive(Clone, Debug)]
        pub(crate) enum Form {
            $($name($name),)*
        }

        impl Form {
            fn read(word: &str, value: &Value) -> Result<Self> {
                type Reader = fn(&Value) -> Result<Form>;
                let readers: &[(&str, Reader)] = &[$(($word, |value| {
                    let mut table = $name::blank();
                    assign_table(&mut table, value, Some("type")).map(|()| Self::$name(table))
                }),)*];
                choose(word, readers).map_err(|error| error.within("type"))?(value)
            }

            fn keys(&mut self) -> &mut dyn Setting {
                match self {
                    $(Self::$name(table) => table,)*
                }
            }

            pub(super) fn schema() -> Schema {
                json!({ "oneOf": [$(with_type($name::schema(), $word)),*] })
            }
        }
    };
}

forms! {
    "sphere" => Sphere,
    "box" => Cuboid,
    "capsule" => Capsule,
    "cylinder" => Cylinder,
    "plane" => Plane,
    "hull" => Hull,
    "mesh" => Mesh,
    "prism" => Prism,
    "compound" => Compound,
    "tiles" => Tiles,
    "bitmap" => Bitmap,
    "heightfield" => Heightfield,
    "none" => Nothing,
}

fn with_type(mut schema: Schema, word: &str) -> Schema {
    schema["properties"]["type"] = json!({ "const": word });
    schema["required"].as_array_mut().into_iter().for_each(|required| required.push("type".into()));
    schema
}

table! {
    /// A ball about the origin.
    struct Sphere {
        /// In metres.
        radius: Positive,
    }
}

table! {
    /// A box about the origin.
    struct Cuboid {
        /// The full lengths of its sides, in metres.
        size: [Positive; 3],
    }
}

table! {
    /// A rod along z with round ends.
    struct Capsule {
        /// In metres.
        radius: Positive,
        /// Of the straight part, in metres.
        length: NonNegative,
    }
}

table! {
    /// A rod along z with flat ends.
    struct Cylinder {
        /// In metres.
        radius: Positive,
        /// In metres.
        length: Positive,
    }
}

table! {
    /// Everything behind a plane through the origin.
    struct Plane {
        /// Points out of the solid. By default along z.
        normal: [f64; 3] = [0.0, 0.0, 1.0],
    }
}

table! {
    /// The convex hull of points, given here or in a mesh file.
    struct Hull {
        /// In metres.
        points: Option<Vec<[f64; 3]>> = None,
        /// An OBJ, STL, PLY, OFF, glTF, 3MF or COLLADA file, relative to the scene.
        file: Option<Text> = None,
        ..fit: Fit,
    }
}

table! {
    /// A surface of triangles: concave or not, open or closed. Both sides collide.
    struct Mesh {
        /// An OBJ, STL, PLY, OFF, glTF, 3MF or COLLADA file, relative to the scene.
        file: Text,
        /// The kind of tree over its triangles, which changes only the speed. By default "obb".
        tree: Option<TreeKind> = None,
        /// How many times a sphere tree is split.
        depth: Option<u64> = None,
        ..fit: Fit,
    }
}

table! {
    struct Fit {
        /// What the coordinates are multiplied by: one number, or one for each axis once z is up. A negative one mirrors.
        scale: Scale = Setting::blank(),
        /// The axis that is up in the file. By default "z", or what a COLLADA file says.
        up: Option<Up> = None,
    }
}

table! {
    /// A polygon in the xy plane, which may be concave, raised from z = 0.
    struct Prism {
        /// Its corners in order, in metres.
        points: Vec<[f64; 2]>,
        /// In metres.
        height: Positive,
    }
}

table! {
    /// Several shapes as one rigid body.
    struct Compound {
        /// Its parts.
        parts: Vec<PartTable>,
    }
}

table! {
    /// One shape in a compound.
    struct PartTable for Part {
        /// The name by which events and keys know it.
        name: Option<Text> = None => name,
        /// Its shape.
        shape: ShapeSetting,
        /// Where its origin is in the compound, in metres.
        position: [f64; 3] = [0.0; 3] => position,
        /// How it is turned in the compound: a quaternion x, y, z, w, or an axis and degrees.
        rotation: Rotation = Rotation::NONE,
        ..shared: SharedKeys,
    }
}

table! {
    /// A grid of blocks. Row r, column c covers x from c to c + 1 and y from -r - 1 to -r, times the size.
    struct Tiles {
        /// Rows of text or of whole numbers. A dot, a space and 0 are empty.
        rows: Grid,
        /// The name of the material of each kind of tile. The rest have the body's.
        legend: Map<Located<Text>> = Map::new(),
        ..block: Block,
    }
}

table! {
    /// A tile map whose solid tiles are the opaque pixels of a picture that are darker than mid-grey.
    struct Bitmap {
        /// A PNG file, relative to the scene.
        file: Text,
        ..block: Block,
    }
}

table! {
    /// Ground through a grid of heights, centred on the origin. Rows run along x, and the first is at the greatest y.
    struct Heightfield {
        /// Rows of heights, in metres.
        heights: Option<Heights> = None,
        /// A grey PNG file, relative to the scene, in which black is 0 and white is 1. Sixteen bits make it smooth.
        file: Option<Text> = None,
        /// The full lengths along x and y, in metres, and perhaps what the heights are multiplied by.
        size: Extent,
    }
}

table! {
    /// No shape, for a link that touches nothing. A dynamic body then needs a mass and an inertia.
    struct Nothing {}
}

table! {
    struct Block {
        /// The side of a tile, in metres. By default 1.
        size: Positive = Positive(1.0),
        /// How far tiles rise from z = 0, in metres. By default their size.
        height: Option<Positive> = None,
    }
}

impl Item for PartTable {
    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

words!(Up { "z" => Up::Z, "y" => Up::Y, "x" => Up::X });
words!(TreeKind { "obb" => TreeKind::Obb, "aabb" => TreeKind::Aabb, "sphere" => TreeKind::Sphere { depth: 0 } });

/// A factor for each axis, which one number sets all of.
#[derive(Clone, Debug)]
pub(crate) struct Scale(pub [NonZero; 3]);

impl Setting for Scale {
    fn blank() -> Self {
        Self([NonZero(1.0); 3])
    }

    fn schema() -> Schema {
        json!({ "anyOf": [NonZero::schema(), <[NonZero; 3]>::schema()] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let is_list = value.list().is_ok_and(|items| items.len() > 1);
        self.0 = if is_list { Setting::read(value)? } else { [NonZero::read(value)?; 3] };
        Ok(())
    }

    fn sort(&self) -> Sort {
        Sort::Number
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.0.child(step)
    }
}

/// A shape's description, which is cheap to copy however many points or tiles it has.
#[derive(Clone, Debug)]
pub(crate) struct ShapeSetting {
    pub form: Arc<Form>,
    /// Two shapes with the same identity are the same, and are built once.
    pub identity: u128,
    pub line: usize,
}

impl Setting for ShapeSetting {
    fn blank() -> Self {
        Self { form: Arc::new(Form::Sphere(Sphere::blank())), identity: 0, line: 0 }
    }

    fn schema() -> Schema {
        json!({ "allOf": [{ "$ref": "#/definitions/shape" }] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let untyped = || match value.entries() {
            Ok(_) => Error::input("the key \"type\" is missing"),
            Err(_) => value.mismatch("a table such as { type = \"sphere\", radius = 1 }"),
        };
        let word = value.get("type").ok_or_else(untyped)?.text().map_err(|error| error.within("type"))?;
        *self = Self { form: Arc::new(Form::read(&word, value)?), identity: value.digest(), line: value.line };
        Ok(())
    }

    /// Whatever is done to the part, the shape is then like no other.
    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        static CHANGES: AtomicU64 = AtomicU64::new(1);
        if step.name.eq_ignore_ascii_case("type") {
            return Err(Error::input("to change the type, set the whole shape, as shape={ type = \"box\", ... }"));
        }
        self.identity = CHANGES.fetch_add(1, Ordering::Relaxed).into();
        Arc::make_mut(&mut self.form).keys().child(step)
    }
}
