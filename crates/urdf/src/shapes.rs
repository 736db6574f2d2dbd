//! What a link collides with, and what it looks like.

use crate::locate::{Files, locate};
use carom_geometry::turn;
use carom_io::{Error, Result, Warned};
use carom_mesh_files::{Soup, Up, read_soup};
use carom_world::{Part, Pose, Shape, Vec3};
use std::path::{Path, PathBuf};
use urdf_rs::{Geometry, Link, Material};

/// The bytes that it takes to build each triangle of a mesh.
const TRIANGLE_MEMORY: usize = 450;

/// Something that is drawn on a link, and meets nothing.
#[derive(Clone, Debug)]
pub struct Visual {
    /// Its shape.
    pub form: VisualForm,
    /// In the link's axes.
    pub pose: Pose,
    /// Red, green, blue and opacity, if the URDF gives them. A mesh's own colours come first.
    pub color: Option<[u8; 4]>,
}

/// The shape of a [`Visual`].
#[derive(Clone, Debug)]
pub enum VisualForm {
    /// A primitive.
    Solid(Shape),
    /// A file and its scale. Most runs draw nothing, so it is read only by [`Visual::read`].
    Mesh(PathBuf, Vec3),
}

impl Visual {
    /// The triangles of a file, as a URDF means them.
    pub fn read(path: &Path, scale: Vec3) -> Result<Soup> {
        read_mesh(path, scale, &crate::Disk).map(|read| read.value)
    }
}

/// ROS takes a COLLADA file's unit, but not its up axis, and robots' files are made to look right there.
fn read_mesh(path: &Path, scale: Vec3, files: &dyn Files) -> Result<Warned<Soup>> {
    let Warned { value, warnings } = read_soup(path, &|path| files.bytes(path))?;
    Ok(Warned { value: value.fitted(Some(Up::Z), scale), warnings })
}

/// Roll, pitch and yaw are about the fixed x, y and z, in that order.
pub(crate) fn pose_of(origin: &urdf_rs::Pose) -> Pose {
    let [roll, pitch, yaw] = origin.rpy.0;
    Pose::new(origin.xyz.0, turn(Vec3::z() * yaw) * turn(Vec3::y() * pitch) * turn(Vec3::x() * roll))
}

/// `None` for a shape that has no size.
fn form_of(geometry: &Geometry, urdf: &Path, files: &dyn Files) -> Result<Option<VisualForm>> {
    let solid = match *geometry {
        Geometry::Box { size } => Shape::cuboid(size.0.map(f64::abs)),
        Geometry::Cylinder { radius, length } => Shape::cylinder(radius.abs(), length.abs()),
        Geometry::Capsule { radius, length } => Shape::capsule(radius.abs(), length.abs()),
        Geometry::Sphere { radius } => Shape::sphere(radius.abs()),
        Geometry::Mesh { ref filename, scale } => {
            let scale = scale.map_or(Vec3::repeat(1.0), |scale| scale.0.into());
            return (scale != Vec3::zeros())
                .then(|| Ok(VisualForm::Mesh(locate(filename, urdf, files)?, scale)))
                .transpose();
        }
    };
    Ok(solid.ok().map(VisualForm::Solid))
}

/// A link's collision shapes as one. The warnings have no file or line yet, but for those of its meshes.
pub(crate) fn collision_shape(link: &Link, urdf: &Path, files: &dyn Files) -> Result<(Shape, Vec<Error>)> {
    let (mut parts, mut oddities) = (Vec::new(), Vec::new());
    for collision in &link.collision {
        let shape = match form_of(&collision.geometry, urdf, files)? {
            Some(VisualForm::Solid(shape)) => Some(shape),
            Some(VisualForm::Mesh(path, scale)) => {
                let Warned { value: soup, warnings } = read_mesh(&path, scale, files).map_err(Error::nested)?;
                oddities.extend(warnings.into_iter().map(Error::input));
                // CAD programs export an empty file for a link that is only a frame.
                let mesh = (!soup.faces.is_empty()).then(|| soup.compacted()?.into_mesh(TRIANGLE_MEMORY)).transpose();
                mesh.map_err(|error| error.in_file(&path).nested())?.and_then(|mesh| Shape::mesh(mesh).ok())
            }
            None => None,
        };
        let Pose { position, rotation } = pose_of(&collision.origin);
        oddities.extend(shape.is_none().then(|| Error::input("a collision shape has no size, and is left out")));
        parts.extend(shape.map(|shape| Part::new(shape).position(position).rotation(rotation)));
    }
    let shape = match &parts[..] {
        [] => Shape::none(),
        [only] if only.pose() == Pose::default() => only.shape().clone(),
        _ => Shape::compound(parts)?,
    };
    Ok((shape, oddities))
}

/// Those of a link's visuals that can be found. `materials` are the file's named ones.
pub(crate) fn visuals(link: &Link, materials: &[&Material], urdf: &Path) -> Vec<Visual> {
    let color = |own: &Material| {
        let named = materials.iter().filter(|other| other.name == own.name && !own.name.is_empty());
        let rgba = [&own].into_iter().chain(named).find_map(|material| material.color.as_ref())?.rgba.0;
        // Some files count to 255.
        let unit = if rgba[..3].iter().any(|&part| part > 1.0) { 1.0 } else { 255.0 };
        Some([rgba[0] * unit, rgba[1] * unit, rgba[2] * unit, rgba[3] * 255.0].map(|part| part.round() as u8))
    };
    let visual = |visual: &urdf_rs::Visual| {
        let form = form_of(&visual.geometry, urdf, &crate::Disk).ok()??;
        Some(Visual { form, pose: pose_of(&visual.origin), color: visual.material.as_ref().and_then(color) })
    };
    link.visual.iter().filter_map(visual).collect()
}
