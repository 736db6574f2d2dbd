//! Writing results.

pub(crate) mod readable;
