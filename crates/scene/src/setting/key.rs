//! Paths into a description, such as `bodies.ball.velocity.x`.

use super::{Setting, Sort, Value};
use carom_io::{Result, quoted, refuse};

/// A path that has been followed once, and so is quick to follow again in a copy of the same description.
#[derive(Clone, Debug)]
pub struct Key {
    text: String,
    steps: Vec<Step>,
    sort: Sort,
}

/// One name of a [`Key`].
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub name: String,
    /// Where in a list the item of this name was found.
    pub place: Option<usize>,
}

impl Key {
    /// Follows `text` from `root`, and adds any optional tables on its way.
    pub(crate) fn resolve(text: &str, root: &mut dyn Setting) -> Result<Self> {
        let text = text.trim();
        let (mut setting, mut steps) = (root, Vec::new());
        for name in text.split('.') {
            if name.is_empty() {
                refuse!("{} is not a key; one looks like world.dt or bodies.ball.velocity.x", quoted(text));
            }
            let step = Step { name: name.into(), place: setting.place_of(name) };
            setting = setting.child(&step).map_err(|error| error.within(text))?;
            steps.push(step);
        }
        Ok(Self { text: text.into(), steps, sort: setting.sort() })
    }

    /// The path as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What sort of value is at its end.
    pub fn sort(&self) -> Sort {
        self.sort
    }

    /// Whether this is `other`, however it is spelt, or holds it.
    pub fn covers(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Step, &Step)| match (a.place, b.place) {
            (Some(a), Some(b)) => a == b,
            _ => a.name.eq_ignore_ascii_case(&b.name),
        };
        self.steps.len() <= other.steps.len() && self.steps.iter().zip(&other.steps).all(is_same)
    }

    pub(crate) fn assign(&self, root: &mut dyn Setting, value: &Value) -> Result<()> {
        let setting = self.steps.iter().try_fold(root, |setting, step| setting.child(step));
        setting.and_then(|setting| setting.assign(value)).map_err(|error| error.within(&self.text))
    }
}
