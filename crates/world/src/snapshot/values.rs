//! Settings, materials and reports, to their lasting form and back.

use super::format;
use crate::{BodyId, Impact, Material, Pairing, Settings, Touch};

/// Both conversions between two structs with the same fields. A field that either lacks doesn't compile.
macro_rules! both_ways {
    ($name:ident { $($field:ident),* } $($nested:ident: $convert:expr),*) => {
        both_ways!(@one $name, format::$name, { $($field),* } $($nested: $convert),*);
        both_ways!(@one format::$name, $name, { $($field),* } $($nested: $convert),*);
    };
    (@one $from:ty, $to:ty, { $($field:ident),* } $($nested:ident: $convert:expr),*) => {
        impl From<&$from> for $to {
            fn from(value: &$from) -> Self {
                Self { $($field: value.$field.to_owned(),)* $($nested: $convert(&value.$nested),)* }
            }
        }
    };
}

fn converted<A: Copy + Into<B>, B>(value: &A) -> B {
    (*value).into()
}

pub(super) fn each<'a, A: 'a, B: From<&'a A>>(values: impl IntoIterator<Item = &'a A>) -> Vec<B> {
    values.into_iter().map(B::from).collect()
}

both_ways!(Material { name, density, friction, restitution, rolling_friction, spinning_friction });
both_ways!(Pairing {
    materials,
    friction,
    restitution,
    rolling_friction,
    spinning_friction,
    bounce_threshold,
    slow_friction,
    restitution_by_speed
});
both_ways!(
    Settings { sleep, bounce_threshold, substep, accuracy, stop_at_rest, stop_at_contact, history }
    gravity: converted, detection: converted, pairings: each
);
both_ways!(Impact { speed, impulse } touch: From::from);

impl From<&Touch> for format::Touch {
    fn from(&Touch { a, b, parts, point, normal, tile }: &Touch) -> Self {
        let bodies = [a, b].map(|id| [id.index, id.generation]);
        Self { bodies, parts, point: point.into(), normal: normal.into(), tile }
    }
}

impl From<&format::Touch> for Touch {
    fn from(&format::Touch { bodies, parts, point, normal, tile }: &format::Touch) -> Self {
        let [a, b] = bodies.map(|[index, generation]| BodyId { index, generation });
        Self { a, b, parts, point: point.into(), normal: normal.into(), tile }
    }
}
