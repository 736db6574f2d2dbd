//! The fitted runs, drawn over their tracks.

use crate::tracks::{ROTATION, Sample};
use crate::trial::Trial;
use crate::{Fit, FitSummary};
use carom_io::readable::number;
use carom_io::{Result, Watch};
use carom_run::rows::STATE_COLUMNS;
use carom_run::{Curve, Panel, Plot};

/// How many recordings and bodies are drawn, and how many stretches each fitted line has.
const MOST_RECORDINGS: usize = 48;
const MOST_BODIES: usize = 24;
const STRETCHES: u32 = 1000;
/// What stands for the time among the columns of an axis.
const TIME: usize = STATE_COLUMNS.len();

impl Fit {
    /// One recording has a panel for its path and for each column that was measured. Several have one panel each.
    pub fn plot(&self, summary: &FitSummary, watch: &Watch) -> Result<Plot> {
        let mut panels = Vec::new();
        for ((trial, shares), case) in self.trials.iter().zip(&summary.shares).zip(&summary.cases).take(MOST_RECORDINGS)
        {
            let (measured, fitted) = (&trial.recording.samples, self.fitted(trial, shares, watch)?);
            let is_measured = |&axes: &[usize; 2]| measured.iter().any(|sample| point(sample, axes).is_some());
            // The path is seen from the side that shows the most of it.
            let area = |axes: [usize; 2]| -> f64 {
                let values = |axis: usize| measured.iter().map(move |sample| sample.numbers[axis]);
                axes.map(|axis| values(axis).fold(f64::MIN, f64::max) - values(axis).fold(f64::MAX, f64::min))
                    .iter()
                    .product()
            };
            let map =
                [[1, 2], [0, 2], [0, 1]].into_iter().filter(is_measured).max_by(|&a, &b| area(a).total_cmp(&area(b)));
            let views = map.into_iter().chain((0..TIME).map(|column| [TIME, column]).filter(is_measured));
            for axes in views.take(if self.trials.len() == 1 { usize::MAX } else { 1 }) {
                let [across, up] = axes.map(|axis| STATE_COLUMNS.get(axis).unwrap_or(&"time"));
                let title = match self.trials.len() {
                    1 => format!("{up} against {across}"),
                    _ => format!("{}: {up}, {across}; rmse {:.4}", case.case, case.rmse),
                };
                let curves = (0..self.bodies.len().min(MOST_BODIES)).filter_map(|name| {
                    let of = |all: &[Sample]| {
                        Vec::from_iter(all.iter().filter(|it| it.body == name).filter_map(|it| point(it, axes)))
                    };
                    Some(Curve { name, measured: of(measured), fitted: of(&fitted) })
                        .filter(|it| !it.measured.is_empty())
                });
                panels.push(Panel { title, is_map: axes[0] != TIME, curves: curves.collect() });
            }
        }
        let mut heading =
            format!("Dots are measured and lines are fitted, in SI units. The rmse is {} m.", number(summary.rmse));
        if self.trials.len() > MOST_RECORDINGS {
            heading += &format!(" These are the first {MOST_RECORDINGS} of {} cases.", self.trials.len());
        }
        Ok(Plot::chart(&heading, &Vec::from_iter(self.bodies.iter().take(MOST_BODIES).map(String::as_str)), &panels))
    }

    /// Even samples of the fitted run. A quaternion has the sign of the last that was measured, since either is the
    /// same turn.
    fn fitted(&self, trial: &Trial, shares: &[f64], watch: &Watch) -> Result<Vec<Sample>> {
        let measured = &trial.recording.samples;
        let bodies = (0..MOST_BODIES).filter(|&body| measured.iter().any(|sample| sample.body == body));
        let (bodies, end) = (Vec::from_iter(bodies), measured[measured.len() - 1].time);
        let at = |step: u32| {
            bodies.iter().map(move |&body| Sample {
                time: end * f64::from(step) / f64::from(STRETCHES),
                body,
                numbers: [0.0; 13],
                line: 0,
            })
        };
        let (wanted, mut fitted) = (Vec::from_iter((0..=STRETCHES).flat_map(at)), Vec::new());
        let (mut turned, mut last) =
            (measured.iter().filter(|it| !it.numbers[ROTATION.start].is_nan()).peekable(), [None; MOST_BODIES]);
        trial.follow(trial.start(&self.unknowns, shares)?, &wanted, watch, |sample, state, _| {
            while let Some(seen) = turned.next_if(|seen| seen.time <= sample.time) {
                last.get_mut(seen.body).into_iter().for_each(|last| *last = Some(&seen.numbers[ROTATION]));
            }
            let turn = state.pose.rotation.coords;
            let agreement: f64 = last[sample.body].into_iter().flatten().zip(&turn).map(|(a, b)| a * b).sum();
            let turn = if agreement < 0.0 { -turn } else { turn };
            let numbers = state.pose.position.iter().chain(&turn).chain(&state.velocity).chain(&state.angular_velocity);
            let mut sample = sample.clone();
            sample.numbers.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = *number);
            fitted.push(sample);
        })?;
        Ok(fitted)
    }
}

fn point(sample: &Sample, axes: [usize; 2]) -> Option<[f64; 2]> {
    Some(axes.map(|axis| *sample.numbers.get(axis).unwrap_or(&sample.time))).filter(|[x, y]| !(x + y).is_nan())
}
