//! Tables with rows for each sample of a run: of its bodies, of its joints, or of its contacts.

use crate::rows::{Cell, DataFrame, Encoding, Layout, ParquetWriter, STATE_COLUMNS, Type};
use crate::{JOINT_COLUMNS, Recorder, Simulation, joint_numbers};
use carom_io::{OutputFile, Result};
use std::path::Path;

/// What a table has a row for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Bodies,
    Joints,
    Contacts,
}

enum Sink {
    Text(OutputFile),
    Parquet(Box<ParquetWriter>),
}

pub(super) struct Samples {
    subject: Subject,
    layout: Layout,
    sink: Sink,
    rows: Vec<u8>,
}

impl Samples {
    /// In the format that `path` ends in.
    pub fn create(path: &Path, subject: Subject) -> Result<Self> {
        let (names, numbers, flags): (&[&str], &[&str], &[&str]) = match subject {
            Subject::Bodies => (&["body"], &STATE_COLUMNS, &[]),
            Subject::Joints => (&["joint"], &JOINT_COLUMNS, &["broken"]),
            Subject::Contacts => (&["a", "b"], &["x", "y", "z", "nx", "ny", "nz", "fx", "fy", "fz"], &[]),
        };
        let groups =
            [(&["time"][..], Type::Number), (names, Type::Text), (numbers, Type::Number), (flags, Type::Whole)];
        let columns = groups.into_iter().flat_map(|(names, kind)| names.iter().map(move |&name| (name.into(), kind)));
        let layout = Layout::new(
            columns.collect(),
            Encoding::of(path, if subject == Subject::Bodies { ", .glb" } else { "" })?,
        )?;
        let mut file = OutputFile::create(path)?;
        let sink = if layout.encoding == Encoding::Packed {
            Sink::Parquet(Box::new(ParquetWriter::new(file, DataFrame::new(&layout.columns))?))
        } else {
            file.put(&layout.header())?;
            Sink::Text(file)
        };
        Ok(Self { subject, layout, sink, rows: Vec::new() })
    }

    fn write_rows(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        match self.subject {
            Subject::Bodies => simulation.states_at(time).try_for_each(|sampled| {
                let ((actor, state), mut row) = (sampled?, self.layout.row(&mut self.rows));
                row.cells([Cell::Number(time), Cell::Text(&actor.name)]);
                row.numbers(state.pose.position.as_slice()).numbers(state.pose.rotation.coords.as_slice());
                row.numbers(state.velocity.as_slice()).numbers(state.angular_velocity.as_slice()).end();
                Ok(())
            }),
            Subject::Joints => simulation.joints_at(time).try_for_each(|sampled| {
                let ((joint, state), mut row) = (sampled?, self.layout.row(&mut self.rows));
                row.cells([Cell::Number(time), Cell::Text(&joint.name())]);
                row.numbers(&joint_numbers(&state)).cell(Cell::Whole(state.broken.into())).end();
                Ok(())
            }),
            Subject::Contacts => simulation.contacts().try_for_each(|contact| {
                let (meeting, mut row) = (contact.meeting, self.layout.row(&mut self.rows));
                row.cells([Cell::Number(time), Cell::Text(meeting.a), Cell::Text(meeting.b.unwrap_or_default())]);
                row.numbers(
                    [meeting.point.unwrap_or_default(), meeting.normal.unwrap_or_default(), contact.force]
                        .as_flattened(),
                )
                .end();
                Ok(())
            }),
        }
    }
}

impl Recorder for Samples {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        self.rows.clear();
        self.write_rows(simulation, time)?;
        match &mut self.sink {
            Sink::Text(file) => file.put(&self.rows),
            Sink::Parquet(writer) => writer.extend(&self.rows),
        }
    }

    fn finish(self: Box<Self>, _: &Simulation) -> Result<()> {
        match self.sink {
            Sink::Text(file) => file.commit(),
            Sink::Parquet(writer) => writer.finish(),
        }
    }
}
