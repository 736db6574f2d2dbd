//! Meshes that a file places within each other, any number of times each, as 3MF and COLLADA do.

use super::Soup;
use carom_io::{Result, limits, memory, refuse};
use nalgebra::Matrix4;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// An object of a file: its own triangles, and the objects that it holds, each with its place in this one.
pub(super) struct Object<Name> {
    pub mesh: Soup,
    pub instances: Vec<(Name, Matrix4<f64>)>,
}

/// The triangles of `root` and of all that it holds, in order and in the axes of `root`. Each object is read once.
pub(super) fn assemble<Name: Clone + Eq + Hash>(
    root: Object<Name>,
    mut read: impl FnMut(&Name) -> Result<Object<Name>>,
) -> Result<Soup> {
    let (mut objects, mut places, mut waiting) = (Vec::new(), FxHashMap::default(), vec![]);
    let mut next = Some(root);
    while let Some(Object { mesh, instances }) = next {
        let mut place_of = |name: Name| {
            *places.entry(name).or_insert_with_key(|name| {
                waiting.push(name.clone());
                waiting.len()
            })
        };
        let instances = instances.into_iter().map(|(name, placement)| (place_of(name), placement)).collect();
        objects.push(Object { mesh, instances });
        next = waiting.get(objects.len() - 1).map(&mut read).transpose()?;
    }

    // A small file can place one mesh many times, so the whole is counted before any of it is copied.
    let mut size = 0;
    walk(&objects, |mesh, _| {
        size += mesh.faces.len().max(mesh.vertices.len() / 3).max(1);
        limits::TRIANGLES.check(size)
    })?;
    let mut whole = Soup::default();
    walk(&objects, |mesh, placement| whole.add_placed(mesh, placement))?;
    for Object { mesh, .. } in objects {
        whole.short_faces.0 += mesh.short_faces.0;
        whole.oddities.extend(mesh.oddities);
    }
    Ok(whole)
}

/// Visits every instance within the first object, depth first.
fn walk(objects: &[Object<usize>], mut visit: impl FnMut(&Soup, &Matrix4<f64>) -> Result<()>) -> Result<()> {
    let root = [(0, Matrix4::identity())];
    let mut path = vec![(root.iter(), Matrix4::identity())];
    while let Some((instances, outer)) = path.last_mut() {
        let Some((object, inner)) = instances.next() else {
            path.pop();
            continue;
        };
        let placement = *outer * inner;
        if path.len() > objects.len() {
            refuse!("one of its objects holds itself");
        }
        visit(&objects[*object].mesh, &placement)?;
        path.push((objects[*object].instances.iter(), placement));
    }
    Ok(())
}

impl Soup {
    fn add_placed(&mut self, part: &Self, placement: &Matrix4<f64>) -> Result<()> {
        let (first, is_mirrored) = (self.vertices.len() as u32, placement.fixed_view::<3, 3>(0, 0).determinant() < 0.0);
        part.vertices.iter().try_for_each(|vertex| self.add_vertex((placement * vertex.push(1.0)).xyz()))?;
        let before = self.faces.len();
        let mut runs = part.colors.iter().filter(|(faces, _)| !faces.is_empty());
        runs.try_for_each(|(faces, color)| {
            memory::push(&mut self.colors, (before + faces.start..before + faces.end, *color))
        })?;
        self.faces.try_reserve(part.faces.len())?;
        let faces = part.faces.iter().map(|face| face.map(|corner| first + corner));
        self.faces.extend(faces.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
        Ok(())
    }
}
