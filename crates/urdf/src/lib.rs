//! Robots from URDF files as their makers wrote them.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! A file is read into a [`Model`] once. An [`Urdf`] is a model with the choices of one robot, and adds that to a world.

mod add;
mod elements;
mod inertia;
mod locate;
mod model;
mod pairs;
mod shapes;
mod urdf;
mod xml;

pub use add::{Added, add_robot};
pub use locate::{Disk, Files};
pub use model::{Model, is_robot_file};
pub use shapes::{Visual, VisualForm};
pub use urdf::{Urdf, of_model};

/// Some names in a sentence: the first few, and how many more there are.
fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Option<String> {
    const MOST_SHOWN: usize = 6;
    let names: Vec<T> = names.into_iter().collect();
    let shown = Vec::from_iter(names.iter().take(MOST_SHOWN).map(AsRef::as_ref)).join(", ");
    let more = names.len().saturating_sub(MOST_SHOWN);
    (!names.is_empty()).then(|| if more > 0 { format!("{shown} and {more} more") } else { shown })
}
