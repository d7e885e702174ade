//! Turns results into tables, verdicts and JSON.

use comfy_table::{CellAlignment, Table, presets};
use serde_json::Value;

use crate::drivers::Scheduler;
use crate::rows::{Role, Row, Target};
use crate::suite::Results;
use crate::trial::Threads;

/// What "no slower" allows for noise.
const NOISE_ALLOWANCE: f64 = 1.02;

/// How many times faster than each peer Tactus must be overall.
const HEADLINE_TARGET: f64 = 2.0;

pub struct Report<'a> {
    pub rows: &'a [Row],
    pub schedulers: &'a [Scheduler],
    pub results: &'a Results,
}

impl Report<'_> {
    pub fn print(&self, with_ways: bool) {
        println!("{} threads. A ratio above 1 favours Tactus.", Threads::PerCore.count());
        print_table("Workloads", self.figures(&[Role::Headline, Role::Supporting]));
        print_table("Geometric mean of the timed workloads", self.means());
        print_table("Untuned shapes", self.figures(&[Role::Untuned]));
        print_table(
            "Engine (serial: no workers, rapier alone or a pipe)",
            self.figures(&[Role::Engine]),
        );
        print_table(
            "Launcher and files (serial: the run without the option, cat or std::fs)",
            self.figures(&[Role::Launcher, Role::OnRequest]),
        );
        if with_ways {
            print_table("Ways (/N: items per chunk)", self.ways());
        }
        for failure in self.results.failures() {
            println!("FAILED: {}", failure.message);
        }
    }

    pub fn json(&self) -> Value {
        let figures = |row| -> Value {
            let entry = |&each: &Scheduler| Some((each.to_string(), self.figure(row, each)?));
            self.schedulers.iter().filter_map(entry).collect()
        };
        self.rows.iter().map(|row| (row.name, figures(row))).collect()
    }

    fn figure(&self, row: &Row, scheduler: Scheduler) -> Option<f64> {
        self.results.figure(row.experiment, scheduler, row.metric)
    }

    /// The best figure in `row` from a scheduler that is `among` the wanted ones.
    fn best(&self, row: &Row, among: impl Fn(Scheduler) -> bool) -> Option<(Scheduler, f64)> {
        let entries = (self.schedulers.iter().filter(|&&each| among(each)))
            .filter_map(|&each| Some((each, self.figure(row, each)?)));
        entries.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn best_peer(&self, row: &Row) -> Option<(Scheduler, f64)> {
        self.best(row, |each| each.peer().is_some())
    }

    /// How many times better Tactus is than `other`.
    fn ratio(&self, row: &Row, other: f64) -> Option<f64> {
        Some(other / self.figure(row, Scheduler::Tactus)?)
    }

    fn verdict(&self, row: &Row, target: Target, best: Option<f64>) -> (String, String) {
        let own = self.figure(row, Scheduler::Tactus);
        let within = |times: f64, base: Option<f64>| Some(own? <= times * base?);
        let serial = self.figure(row, Scheduler::Serial);
        let (wording, is_met) = match target {
            Target::NoSlowerThanBest => ("no slower".into(), within(NOISE_ALLOWANCE, best)),
            Target::TimesFasterThanBest(n) => (format!("{n}× faster"), within(n.recip(), best)),
            Target::WithinTimesBest(n) => (format!("≤ {n} × best"), within(n, best)),
            Target::WithinTimesSerial(n) => (format!("≤ {n} × serial"), within(n, serial)),
            Target::TimesFasterThanSerial(n) => {
                (format!("{n}× faster than serial"), within(n.recip(), serial))
            }
            Target::WithinTimesRow(n, name) => {
                let base = self.rows.iter().find(|row| row.name == name);
                let base = base.and_then(|base| self.figure(base, Scheduler::Tactus));
                (format!("≤ {n} × {name}"), within(n, base))
            }
            Target::Under(most) => (format!("< {most}"), own.map(|own| own < most)),
            Target::AtLeast(least) => (format!("≥ {least}"), own.map(|own| own >= least)),
        };
        (wording, cell(is_met.map(met_or_missed)))
    }

    /// Each line of a table with a column for each scheduler that has something to show.
    fn grid(&self, rows: &[&Row], show: impl Fn(&Row, Scheduler) -> Option<String>) -> Lines {
        let mut columns = self.schedulers.to_vec();
        columns.retain(|&each| rows.iter().any(|row| show(row, each).is_some()));
        let line = |first: &str, rest: &dyn Fn(Scheduler) -> String| {
            [first.to_owned()].into_iter().chain(columns.iter().map(|&each| rest(each))).collect()
        };
        let header = line("", &|each| each.to_string().replace('_', "\n"));
        let body = rows.iter().map(|row| line(row.name, &|each| cell(show(row, each))));
        Lines { header, body: body.collect() }
    }

    fn figures(&self, roles: &[Role]) -> Lines {
        let rows: Vec<_> = self.rows.iter().filter(|row| roles.contains(&row.role)).collect();
        let mut lines = self.grid(&rows, |row, each| self.figure(row, each).map(rounded));
        let has_peers = rows.iter().any(|row| self.best_peer(row).is_some());
        if has_peers {
            lines.header.extend(["best peer", "ratio"].map(String::from));
        }
        if rows.iter().any(|row| !row.targets.is_empty()) {
            lines.header.extend(["target", ""].map(String::from));
        }
        for (row, line) in rows.into_iter().zip(&mut lines.body) {
            let (peer, best) = self.best_peer(row).unzip();
            let ratio = best.and_then(|best| self.ratio(row, best));
            if has_peers {
                line.extend([cell(peer), cell(ratio.map(|ratio| format!("{ratio:.2}")))]);
            }
            let (wordings, verdicts): (Vec<_>, Vec<_>) =
                row.targets.iter().map(|&target| self.verdict(row, target, best)).unzip();
            line.extend(
                (!wordings.is_empty())
                    .then(|| [wordings.join("\n"), verdicts.join("\n")])
                    .into_iter()
                    .flatten(),
            );
        }
        lines
    }

    fn means(&self) -> Lines {
        let mut peers: Vec<_> = self.schedulers.iter().filter_map(|each| each.peer()).collect();
        peers.dedup();
        let line = |peer: &str| {
            let logs: Vec<_> = (self.rows.iter().filter(|row| row.role == Role::Headline))
                .filter_map(|row| self.ratio(row, self.best(row, |s| s.peer() == Some(peer))?.1))
                .map(f64::ln)
                .collect();
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            let (target, verdict) =
                (format!("≥ {HEADLINE_TARGET}"), met_or_missed(mean >= HEADLINE_TARGET).into());
            (!logs.is_empty()).then(|| {
                vec![peer.into(), logs.len().to_string(), format!("{mean:.2}"), target, verdict]
            })
        };
        let header = ["peer", "rows", "ratio", "target", ""].map(String::from).into();
        Lines { header, body: peers.into_iter().filter_map(line).collect() }
    }

    fn ways(&self) -> Lines {
        self.grid(&self.rows.iter().collect::<Vec<_>>(), |row, each| {
            let trial = each.peer().and(self.results.winner(row.experiment, each))?;
            let is_blind = trial.experiment.workload != row.experiment.workload;
            Some(format!("{}{}", trial.way, if is_blind { " blind" } else { "" }))
        })
    }
}

struct Lines {
    header: Vec<String>,
    body: Vec<Vec<String>>,
}

fn print_table(title: &str, lines: Lines) {
    if lines.body.is_empty() {
        return;
    }
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(lines.header).add_rows(lines.body);
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    println!("\n{title}\n{}", table.trim_fmt());
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

fn met_or_missed(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// To about three significant digits.
fn rounded(figure: f64) -> String {
    let decimals =
        usize::from(figure < 100.0) + usize::from(figure < 10.0) + usize::from(figure < 1.0);
    format!("{figure:.decimals$}")
}
