//! What a robot's file says that its links look like.

use super::{Color, Piece, Role, Surface, TRIANGLE_MEMORY, Tailor};
use carom::Vec3;
use carom_io::{Result, memory};
use carom_scene::Actor;
use carom_urdf::{Visual, VisualForm};
use carom_world::internal;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// The surfaces of each file at each scale, with one for each colour that it has.
pub(super) type Meshes<'a> = HashMap<(&'a Path, [u64; 3]), Vec<(Option<Color>, Arc<Surface>)>>;

fn key(visual: &Visual) -> Option<(&Path, [u64; 3])> {
    let VisualForm::Mesh(path, scale) = &visual.form else { return None };
    Some((path, scale.map(f64::to_bits).into()))
}

/// A file that can't be read or drawn has no surfaces.
pub(super) fn read(actors: &[Actor]) -> Meshes<'_> {
    let wanted: HashSet<_> =
        actors.iter().flat_map(|actor| actor.visuals.as_deref()).flatten().filter_map(key).collect();
    let surfaces = |(path, scale): (&Path, [u64; 3])| -> Result<_> {
        let (soup, mut groups) = (Visual::read(path, scale.map(f64::from_bits).into())?, BTreeMap::<_, Vec<_>>::new());
        memory::check(soup.faces.len(), TRIANGLE_MEMORY, "to draw it")?;
        for (place, face) in soup.faces.iter().enumerate() {
            if let [Some(&a), Some(&b), Some(&c)] = face.map(|corner| soup.vertices.get(corner as usize)) {
                groups.entry(soup.color_of(place)).or_default().push([a, b, c]);
            }
        }
        Ok(groups.into_iter().map(|(color, faces)| (color.map(Color), Arc::new(Surface::creased(faces)))).collect())
    };
    wanted.into_par_iter().map(|key| (key, surfaces(key).unwrap_or_default())).collect()
}

impl Tailor {
    /// The scene's colour comes first, then the mesh's own, then the URDF's, and last the `usual` one.
    pub(super) fn visuals(&mut self, actor: &Actor, meshes: &Meshes, usual: (Color, f64)) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for visual in actor.visuals.as_deref().unwrap_or_default() {
            let (color, opacity) = visual.color.filter(|_| actor.color.is_none()).map_or(usual, Color::with_opacity);
            let mut add = |surface, pose, scale, own: Option<Color>| {
                let (pose, color) = (visual.pose.then(&pose), own.filter(|_| actor.color.is_none()).unwrap_or(color));
                pieces.push(Piece { surface, pose, scale, color, opacity, role: Role::Visual });
            };
            for (own, surface) in key(visual).iter().flat_map(|key| &meshes[key]) {
                add(surface.clone(), Default::default(), Vec3::repeat(1.0), *own);
            }
            if let VisualForm::Solid(shape) = &visual.form {
                for (geometry, _) in internal::geometries(shape) {
                    self.surfaces(geometry)?
                        .into_iter()
                        .for_each(|(surface, pose, scale)| add(surface, pose, scale, None));
                }
            }
        }
        Ok(pieces)
    }
}
