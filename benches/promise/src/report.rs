//! Turns results into Markdown tables and JSON.

use comfy_table::{Table, presets};
use serde_json::{Value, json};

use crate::cells::Cell;
use crate::drivers::Scheduler;
use crate::machine::cores;
use crate::measures::{self, Measure, Target};
use crate::suite::Results;

pub struct Report<'a> {
    pub cells: &'a [Cell],
    pub schedulers: &'a [Scheduler],
    pub results: &'a Results,
}

impl Report<'_> {
    pub fn print(&self) {
        let Results { runs, repeated, disturbed, .. } = self.results;
        println!("The promise, from {runs} runs on {} cores.", cores());
        println!(
            "Disturbed by other programs: {disturbed} of them, and {repeated} that were replaced."
        );
        measures::ALL.iter().for_each(|measure| self.print_table(measure));
        for failure in &self.results.failures {
            println!("FAILED: {failure}");
        }
    }

    fn print_table(&self, measure: &Measure) {
        let figure = |cell, &scheduler: &Scheduler| measure.figure(self.results, cell, scheduler);
        let mut columns = self.schedulers.to_vec();
        columns.retain(|each| self.cells.iter().any(|cell| figure(cell, each).is_some()));
        if columns.is_empty() {
            return;
        }
        let target = measure.target.map(|target| match target {
            Target::AtMost(0.0) => "none".into(),
            Target::AtMost(most) => format!("≤ {most}"),
            Target::AtLeast(least) => format!("≥ {least}"),
            Target::NoSlowerThanRayon => "no slower than rayon".into(),
        });
        let header = ["cell".into()].into_iter().chain(columns.iter().map(Scheduler::to_string));
        let mut table = Table::new();
        table.load_preset(presets::ASCII_MARKDOWN).set_header(header.chain(target));
        for cell in self.cells {
            let texts = Vec::from_iter(columns.iter().map(|each| Some(figure(cell, each)?.text)));
            if texts.iter().any(Option::is_some) {
                let texts = texts.into_iter().map(Option::unwrap_or_default);
                let verdict = measure.target.map(|_| self.verdict(measure, cell));
                table.add_row([format!("`{}`", cell.name)].into_iter().chain(texts).chain(verdict));
            }
        }
        println!("\n{}:\n\n{table}", measure.title);
    }

    fn verdict(&self, measure: &Measure, cell: &Cell) -> String {
        let judge = |&each: &Scheduler| Some((each, measure.is_met(self.results, cell, each)?));
        let (met, missed): (Vec<_>, Vec<_>) =
            self.schedulers.iter().filter_map(judge).partition(|&(_, is_met)| is_met);
        match (&met[..], &missed[..]) {
            ([], []) => String::new(),
            (_, []) => "met".into(),
            ([], _) => "**missed**".into(),
            (_, [(scheduler, _), ..]) => format!("**missed** by {scheduler}"),
        }
    }

    /// By cell, scheduler and measure. `met` is null where there is no verdict.
    pub fn json(&self) -> Value {
        let figures = |cell, scheduler| -> Value {
            let entry = |measure: &Measure| {
                let value = measure.figure(self.results, cell, scheduler)?.value;
                let is_met = measure.is_met(self.results, cell, scheduler);
                Some((measure.key, json!({ "value": value, "met": is_met })))
            };
            measures::ALL.iter().filter_map(entry).collect()
        };
        let entry = |cell| -> Value {
            self.schedulers.iter().map(|&each| (each.to_string(), figures(cell, each))).collect()
        };
        self.cells.iter().map(|cell| (cell.name, entry(cell))).collect()
    }
}
