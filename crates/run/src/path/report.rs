//! What `carom path` says.

use carom::World;
use carom::robots::PathHit;
use carom_io::Result;
use carom_io::readable::{Columns, counted, number, vector};
use serde::Serialize;
use std::fmt::{self, Display};

/// The answer for each segment. It prints as a table, and serializes as `carom path --json`.
#[derive(Clone, Debug, Serialize)]
pub struct PathReport {
    version: u32,
    stats: Stats,
    segments: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Stats {
    setup_seconds: f64,
    query_seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Segment {
    hit: bool,
    #[serde(flatten)]
    touch: Option<Touch>,
}

#[derive(Clone, Debug, Serialize)]
struct Touch {
    time: f64,
    a: String,
    b: String,
    point: [f64; 3],
    normal: [f64; 3],
}

impl PathReport {
    /// From the hits, and the seconds that it took to set up and to find them.
    pub fn new(world: &World, hits: &[Option<PathHit>], [setup_seconds, query_seconds]: [f64; 2]) -> Result<Self> {
        let touch = |&PathHit { time, a, b, point, normal, .. }: &PathHit| -> Result<Touch> {
            let (a, b) = (world.body(a)?.name().into(), world.body(b)?.name().into());
            Ok(Touch { time, a, b, point: point.into(), normal: normal.into() })
        };
        let segment =
            |hit: &Option<PathHit>| Ok(Segment { hit: hit.is_some(), touch: hit.as_ref().map(touch).transpose()? });
        let segments = hits.iter().map(segment).collect::<Result<_>>()?;
        Ok(Self { version: carom_io::FORMAT_VERSION, stats: Stats { setup_seconds, query_seconds }, segments })
    }
}

impl Display for PathReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hits: Vec<_> =
            self.segments.iter().enumerate().filter_map(|(at, it)| Some((at, it.touch.as_ref()?))).collect();
        if !hits.is_empty() {
            let mut table = Columns::default();
            table.row(["segment", "time", "link", "meets", "point", "normal"]);
            for (place, Touch { time, a, b, point, normal }) in &hits {
                table.row(
                    [&place.to_string(), &number(*time), a, b, &vector(*point), &vector(*normal)].map(String::as_str),
                );
            }
            writeln!(f, "{table}")?;
        }
        writeln!(
            f,
            "{} of {} clear",
            self.segments.len() - hits.len(),
            counted(self.segments.len() as u64, "segment", "segments")
        )
    }
}
