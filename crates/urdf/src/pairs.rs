//! The pairs of links that don't collide.

use crate::listed;
use crate::model::{Link, clean};
use crate::xml::Element;
use carom_io::{Error, Result, refuse};
use std::collections::{BTreeMap, BTreeSet};

/// The pairs that an SRDF file disables, and what is odd about it.
pub(crate) fn read_srdf(text: &str, links: &[Link]) -> Result<(Vec<[usize; 2]>, Option<Error>)> {
    let root = Element::parse(text)?;
    if root.tag != "robot" || root.all("joint").chain(root.all("link")).next().is_some() {
        refuse!("this is XML, but not SRDF");
    }
    if let Some(line) = crate::elements::first_macro(&root) {
        return Err(Error::input(crate::elements::XACRO).at_line(line));
    }
    let places: BTreeMap<&str, usize> = links.iter().map(|link| link.name.as_str()).zip(0..).collect();
    let (mut disabled, mut unknown) = (BTreeSet::new(), BTreeSet::new());
    let mut find = |element: &Element, attribute: &str| {
        let missing = || Error::input(format_args!("<{}> needs the attribute \"{attribute}\"", element.tag));
        let name = clean(element.get(attribute).ok_or_else(|| missing().at_line(element.line))?);
        let place = places.get(name.as_str()).copied();
        unknown.extend(place.is_none().then_some(name));
        Ok::<_, Error>(place)
    };
    let ordered = |a: usize, b: usize| [a.min(b), a.max(b)];
    for element in root.all("disable_default_collisions") {
        disabled.extend(
            find(element, "link")?.into_iter().flat_map(|link| (0..links.len()).map(move |other| ordered(link, other))),
        );
    }
    for element in root.all("enable_collisions").chain(root.all("disable_collisions")) {
        if let (Some(a), Some(b)) = (find(element, "link1")?, find(element, "link2")?) {
            _ = if element.tag == "enable_collisions" {
                disabled.remove(&ordered(a, b))
            } else {
                disabled.insert(ordered(a, b))
            };
        }
    }
    let oddity = listed(unknown).map(|names| Error::input(format_args!("the robot has none of these links: {names}")));
    Ok((disabled.into_iter().collect(), oddity))
}

/// For each link, the first of those that fixed joints make one rigid body with it.
pub(crate) fn welds(links: &[Link]) -> Vec<usize> {
    let mut welds = Vec::with_capacity(links.len());
    for (own, link) in links.iter().enumerate() {
        welds.push(link.welded_to().map_or(own, |parent| welds[parent]));
    }
    welds
}

/// The pairs that a joint which moves joins. A link with no shape stands for those with one that are fixed to it.
pub(crate) fn joined(links: &[Link]) -> Vec<[usize; 2]> {
    let mut neighbours = vec![Vec::new(); links.len()];
    for (child, parent) in links.iter().enumerate().filter_map(|(child, link)| Some((child, link.welded_to()?))) {
        neighbours[child].push(parent);
        neighbours[parent].push(child);
    }
    let shapes_of = |link: usize| {
        let (mut open, mut found) = (vec![(link, link)], Vec::new());
        while let Some((link, from)) = open.pop() {
            if links[link].has_shape() {
                found.push(link);
            } else {
                open.extend(neighbours[link].iter().filter(|&&next| next != from).map(|&next| (next, link)));
            }
        }
        found
    };
    let mut pairs = Vec::new();
    for (child, link) in links.iter().enumerate().filter(|(_, link)| link.welded_to().is_none()) {
        if let Some(joint) = link.joint.as_ref().filter(|joint| joint.kind.is_some()) {
            let below = shapes_of(child);
            pairs.extend(shapes_of(joint.parent).into_iter().flat_map(|a| below.iter().map(move |&b| [a, b])));
        }
    }
    pairs
}
