//! An outcome in words.

use crate::{Incident, IncidentKind, Outcome};
use std::fmt::{self, Display};

/// How many of the cue ball's meetings are told one by one.
const MOST_TOLD: usize = 10;

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cue) = self.cue_ball() {
            self.tell_of_cue_ball(cue, f)?;
        }
        let mut has_dropped = false;
        for Incident { time, ball, kind, other, .. } in self.incidents() {
            let cushions = || after_cushions(self.cushions(ball).count());
            match kind {
                IncidentKind::Pocket => writeln!(f, "{ball} drops in {other} at {time:.2} s{}", cushions())?,
                IncidentKind::OffTable => writeln!(f, "{ball} goes off the table at {time:.2} s{}", cushions())?,
                IncidentKind::Ball | IncidentKind::Cushion => {}
            }
            has_dropped |= kind == IncidentKind::Pocket;
        }
        if self.has_pockets() && !has_dropped {
            writeln!(f, "nothing drops")?;
        }
        Ok(())
    }
}

impl Outcome {
    fn tell_of_cue_ball(&self, cue: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_meeting =
            |it: &Incident| it.ball == cue && matches!(it.kind, IncidentKind::Ball | IncidentKind::Cushion);
        let meetings: Vec<_> = self.incidents().filter(is_meeting).collect();
        match meetings.iter().enumerate().find(|(_, it)| it.kind == IncidentKind::Ball) {
            Some((before, Incident { time, .. })) => {
                let hits: Vec<_> = self.first_hits().collect();
                let (who, when) = (hits.join(" and "), if hits.len() > 1 { "in a tie" } else { "first" });
                let cushions = after_cushions(meetings[..before].iter().filter(|it| !it.jaw).count());
                writeln!(f, "{cue} hits {who} {when}, at {time:.2} s{cushions}")?;
            }
            None => writeln!(f, "{cue} hits no ball")?,
        }
        if meetings.iter().any(|it| it.kind == IncidentKind::Cushion) || meetings.len() > 1 {
            let name = |it: &Incident| format!("{}{}", it.other, if it.jaw { "'s jaw" } else { "" });
            let told: Vec<_> = meetings.iter().take(MOST_TOLD).map(name).collect();
            write!(f, "{cue} meets {}", told.join(", "))?;
            match meetings.len() - told.len() {
                0 => writeln!(f)?,
                more => writeln!(f, " and {more} more")?,
            }
        }
        Ok(())
    }
}

fn after_cushions(count: usize) -> String {
    match count {
        0 => String::new(),
        1 => ", after 1 cushion".into(),
        _ => format!(", after {count} cushions"),
    }
}
