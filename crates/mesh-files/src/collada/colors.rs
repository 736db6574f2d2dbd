//! The plain colours of a file's materials. They are only drawn, so a material that can't be followed just has none.

use super::Library;
use super::xml::{child, exactly};
use roxmltree::Node;
use rustc_hash::FxHashMap;

/// The first `<instance_material>` for each geometry's id and each symbol that its faces name.
pub(super) type Bindings<'a> = FxHashMap<(&'a str, &'a str), Node<'a, 'a>>;

pub(super) fn bindings<'a>(root: Node<'a, 'a>) -> Bindings<'a> {
    let entry = |binding: Node<'a, 'a>| {
        let geometry = binding.ancestors().find_map(|instance| instance.attribute("url"))?;
        Some(((geometry.trim_start_matches('#'), binding.attribute("symbol")?), binding))
    };
    root.descendants().rev().filter(|it| it.has_tag_name("instance_material")).filter_map(entry).collect()
}

/// The diffuse colour of one list of a geometry's faces.
pub(super) fn diffuse<'a>(geometry: Node<'a, 'a>, faces: Node<'a, 'a>, library: &Library<'a>) -> Option<[u8; 3]> {
    let material = match library.bindings.get(&(geometry.attribute("id")?, faces.attribute("material")?)) {
        Some(&binding) => library.follow(binding, "target", &["material"]).ok()?,
        None => library.find(faces.attribute("material")?, &["material"])?,
    };
    let effect = library.follow(child(material, "instance_effect")?, "url", &["effect"]).ok()?;
    let color = effect.descendants().filter(|it| it.has_tag_name("diffuse")).find_map(|it| child(it, "color"))?;
    let [red, green, blue, _] = exactly(color).ok()?;
    Some([red, green, blue].map(|part| (255.0 * part).round() as u8))
}
