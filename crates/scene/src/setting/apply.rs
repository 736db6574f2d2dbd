//! Handing the keys of a table to one of the engine's builders.

use super::{NonNegative, Positive, Share, Text};

/// A table whose keys that are marked `=> setter` in [`table!`](super::table) go to the setters of a builder.
pub(crate) trait Apply<Builder> {
    /// Calls the setter of each key that has a value, and leaves the builder's defaults for the rest.
    fn apply(&self, builder: Builder) -> Builder;

    /// Whether [`Self::apply`] calls any setter.
    fn sets_any(&self) -> bool;
}

/// A setting as a setter takes it.
pub(crate) trait Argument {
    type Plain;

    /// `None` if the key was left out, and has no default of its own.
    fn argument(&self) -> Option<Self::Plain>;
}

/// Makes types [`Argument`]s that are taken as they are, or as the number that they wrap.
macro_rules! arguments {
    ($($type:ty),* => |$own:ident| -> $plain:ty $body:block) => {$(
        impl Argument for $type {
            type Plain = $plain;

            fn argument(&self) -> Option<$plain> {
                let $own = self;
                Some($body)
            }
        }
    )*};
}

arguments!(f64, bool => |own| -> Self { *own });
arguments!(Text => |own| -> Self { own.clone() });
arguments!(Positive, NonNegative, Share => |own| -> f64 { own.0 });

impl<T: Argument> Argument for Option<T> {
    type Plain = T::Plain;

    fn argument(&self) -> Option<T::Plain> {
        self.as_ref()?.argument()
    }
}

impl<const N: usize> Argument for [f64; N] {
    type Plain = Self;

    fn argument(&self) -> Option<Self> {
        Some(*self)
    }
}

impl<T: Argument> Argument for Vec<T> {
    type Plain = Vec<T::Plain>;

    fn argument(&self) -> Option<Self::Plain> {
        self.iter().map(T::argument).collect()
    }
}
