//! Passing on to a builder the keys that a scene may leave out.

pub(super) trait Given: Sized {
    /// Calls the setter if there is a value, and otherwise leaves the builder's default.
    fn given<T>(self, set: impl FnOnce(Self, T) -> Self, value: Option<T>) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    /// The same for a number of any range.
    fn given_number(self, set: fn(Self, f64) -> Self, number: Option<impl Into<f64>>) -> Self {
        self.given(set, number.map(Into::into))
    }
}

impl<Builder> Given for Builder {}
