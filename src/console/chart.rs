//! What recent runs found, as stacked bars and as a table. It is laid out in percentages, so its text never shrinks.

use askama::Template;

use super::wording::number;
use crate::store::{self, ChangeFilter, ChangeKind, Run, Store, Totals};

/// From the top of the plot to its base, in pixels.
const HEIGHT: f64 = 150.0;
const FEWEST_SLOTS: usize = 7;
/// The share of the width that is kept for the scale.
const MARGIN: f64 = 8.0;

#[derive(Template)]
#[template(path = "console/templates/chart.html")]
pub struct Chart {
    /// The oldest first.
    bars: Vec<Bar>,
    top: u64,
    slot: f64,
}

impl askama::filters::HtmlSafe for Chart {}

struct Bar {
    run: Run,
    totals: Totals,
    middle: f64,
    /// Each series with its top and its height.
    blocks: Vec<(&'static str, f64, f64)>,
}

impl Bar {
    fn figures(&self) -> [u64; 5] {
        let Totals { new, changed, gone, blocked, requests, .. } = self.totals;
        [new, changed, gone, blocked, requests]
    }
}

impl Chart {
    pub fn of(store: &Store, newest_first: Vec<Run>) -> store::Result<Self> {
        let mut runs: Vec<(Totals, Run)> = Vec::new();
        for (totals, run) in newest_first.into_iter().rev().filter_map(|run| Some((run.totals?, run))) {
            // A run's own totals still count what has since been excluded, which its list of changes leaves out.
            let counts = store.change_counts(&ChangeFilter::of(run.id))?;
            let [new, changed, gone] = [ChangeKind::New, ChangeKind::Changed, ChangeKind::Gone]
                .map(|kind| counts.get(&kind).copied().unwrap_or_default());
            runs.push((Totals { new, changed, gone, ..totals }, run));
        }
        let series =
            |totals: &Totals| [("new", totals.new), ("changed", totals.changed), ("gone", totals.gone)];
        let top = round_up(
            runs.iter().map(|(totals, _)| totals.new + totals.changed + totals.gone).max().unwrap_or(0),
        );
        let slot = (100.0 - MARGIN) / runs.len().max(FEWEST_SLOTS) as f64;
        let bar = |(place, (totals, run))| {
            let mut base = HEIGHT;
            let blocks = series(&totals).into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| {
                // Beside a first harvest, a night's few changes must still show.
                let height = (HEIGHT * count as f64 / top as f64).max(4.0);
                base -= height;
                (name, base, height)
            });
            Bar { blocks: blocks.collect(), middle: MARGIN + slot * (place as f64 + 0.5), run, totals }
        };
        Ok(Self { bars: runs.into_iter().enumerate().map(bar).collect(), top, slot })
    }

    /// The height and the value of each grid line.
    fn scale(&self) -> [(f64, u64); 3] {
        [(0.0, self.top), (HEIGHT / 2.0, self.top / 2), (HEIGHT, 0)]
    }
}

/// The next round number that halves into another.
fn round_up(count: u64) -> u64 {
    let step = if count > 10 { 10_u64.pow(count.ilog10()) } else { 2 };
    count.max(1).next_multiple_of(step)
}
