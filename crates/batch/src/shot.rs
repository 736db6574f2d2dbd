//! The last columns of a row: what the balls on a table did, and the ruling on it.

use super::{Batch, ColumnGroup};
use carom::billiards::{Incident, IncidentKind};
use carom_run::Simulation;
use carom_run::rows::{Cell, Row, Type};

const USUAL: [(&str, Type); 3] = [("first_hit", Type::Text), ("cushions", Type::Whole), ("pocketed", Type::Text)];
const DETAILS: [(&str, Type); 4] =
    [("pockets", Type::Text), ("off_table", Type::Text), ("tie", Type::Text), ("contacts", Type::Text)];
const RULING: [(&str, Type); 4] =
    [("fouls", Type::Text), ("points", Type::Whole), ("penalty", Type::Whole), ("continues", Type::Text)];

impl Batch {
    /// A scene with no game has only the usual columns unless it asks, so that its earlier results can be resumed.
    fn has_details(&self) -> bool {
        self.scene.has_game() || self.groups.contains(&ColumnGroup::Shot)
    }

    pub(super) fn shot_columns(&self) -> impl Iterator<Item = (&'static str, Type)> {
        let details = DETAILS.into_iter().filter(|_| self.has_details());
        let ruling = RULING.into_iter().filter(|_| self.scene.has_game());
        USUAL.into_iter().chain(details).chain(ruling).filter(|_| self.scene.has_table())
    }

    pub(super) fn write_shot(&self, simulation: &Simulation, row: &mut Row) {
        let Some(outcome) = simulation.outcome() else { return };
        let cushions = outcome.cue_ball().map_or(0, |ball| outcome.cushions(ball).count());
        row.cells([outcome.first_hit().map_or(Cell::Empty, Cell::Text), Cell::Whole(cushions as u64)]);
        write_words(outcome.pocketed().map(|(ball, _)| ball), row);
        if self.has_details() {
            write_words(outcome.pocketed().map(|(_, pocket)| pocket), row);
            write_words(outcome.off_table(), row);
            row.cell(flag(outcome.first_hits().count() > 1));
            let is_meeting = |it: &Incident| matches!(it.kind, IncidentKind::Ball | IncidentKind::Cushion);
            let met = outcome.incidents().filter(|it| Some(it.ball) == outcome.cue_ball()).filter(is_meeting);
            write_words(met.map(|it| if it.jaw { "jaw" } else { it.other }), row);
        }
        if let Some(ruling) = simulation.ruling() {
            write_words(Vec::from_iter(ruling.fouls.iter().map(ToString::to_string)).iter().map(String::as_str), row);
            row.cells([Cell::Whole(ruling.points.into()), Cell::Whole(ruling.penalty.into()), flag(ruling.continues)]);
        }
    }
}

fn flag(is_so: bool) -> Cell<'static> {
    Cell::Text(if is_so { "true" } else { "false" })
}

/// One cell, with spaces between.
fn write_words<'a>(words: impl Iterator<Item = &'a str>, row: &mut Row) {
    let text = Vec::from_iter(words).join(" ");
    row.cell(if text.is_empty() { Cell::Empty } else { Cell::Text(&text) });
}
