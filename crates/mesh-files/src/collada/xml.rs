//! Elements, their numbers and their lines.

use crate::words::coordinate;
use carom_io::{Error, Result, memory, refuse};
use roxmltree::Node;

pub(super) fn children<'a, 'b>(parent: Node<'a, 'b>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

pub(super) fn child<'a, 'b>(parent: Node<'a, 'b>, tag: &'static str) -> Option<Node<'a, 'b>> {
    children(parent, tag).next()
}

/// Gives an error the line that an element starts on, unless it has a more exact one.
pub(super) fn blame(element: Node) -> impl Fn(Error) -> Error {
    move |error| error.at_line(element.document().text_pos_at(element.range().start).row as usize)
}

pub(super) fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Result<&'a str> {
    let missing = || Error::input(format_args!("<{}> needs the attribute \"{name}\"", element.tag_name().name()));
    element.attribute(name).map(str::trim).ok_or_else(|| blame(element)(missing()))
}

/// Each word of an element's text, which comments may break into pieces.
pub(super) fn list<T>(element: Node, read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let mut words = element.children().filter(Node::is_text).filter_map(|it| it.text()).flat_map(str::split_whitespace);
    let mut items = Vec::new();
    words.try_for_each(|word| memory::push(&mut items, read(word)?)).map_err(blame(element))?;
    Ok(items)
}

/// The `N` finite numbers that an element must hold.
pub(super) fn exactly<const N: usize>(element: Node) -> Result<[f64; N]> {
    let numbers = list(element, coordinate)?;
    let Ok(numbers) = numbers[..].try_into() else {
        refuse!("<{}> needs {N} numbers, and has {}", element.tag_name().name(), numbers.len());
    };
    Ok(numbers)
}
