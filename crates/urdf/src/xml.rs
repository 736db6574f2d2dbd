//! An XML document as a tree of elements with their lines.
//!
//! Robots' files often use prefixes that they never declare, which ROS's parser allows. `quick-xml` does too.

use carom_io::{Error, Result, limits, refuse};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::fmt::{self, Display};

/// An element without its text, which neither URDF nor SRDF has any use for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub line: usize,
}

impl Element {
    /// The root of a document.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut reader, mut open) = (Reader::from_str(text), Vec::<Self>::new());
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let (mut counted, mut line) = (0, 1);
        loop {
            let offset = reader.buffer_position() as usize;
            line += text.as_bytes()[counted..offset].iter().filter(|&&byte| byte == b'\n').count();
            counted = offset;
            let fault = |error: &dyn Display| Error::input(format_args!("this is not XML: {error}")).at_line(line);
            match reader.read_event().map_err(|error| fault(&error))? {
                Event::Start(start) => {
                    open.push(Self::opened(&start, line).map_err(|error| fault(&error))?);
                    limits::NESTING.check(open.len()).map_err(|error| error.at_line(line))?;
                }
                Event::End(_) => match (open.pop(), open.last_mut()) {
                    (Some(closed), Some(parent)) => parent.children.push(closed),
                    (closed, _) => return Ok(closed.unwrap_or_default()),
                },
                Event::Eof => match open.last() {
                    Some(last) => refuse!("the file is cut short: the <{}> on line {} has no end", last.tag, last.line),
                    None => refuse!("this is not XML: there is no element in it"),
                },
                _ => {}
            }
        }
    }

    fn opened(start: &BytesStart, line: usize) -> Result<Self, quick_xml::Error> {
        let mut element = Self { tag: start.name().0.into(), line, ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.attributes.push((attribute.key.0.into(), value.trim().into()));
        }
        Ok(element)
    }

    /// An attribute's value, unless that is empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, value)| own == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.tag)?;
        self.attributes
            .iter()
            .try_for_each(|(name, value)| write!(f, " {name}=\"{}\"", quick_xml::escape::escape(value)))?;
        f.write_str(">")?;
        self.children.iter().try_for_each(|child| child.fmt(f))?;
        write!(f, "</{}>", self.tag)
    }
}
