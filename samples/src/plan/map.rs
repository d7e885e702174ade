//! Draws a plan as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use tactus::config::format_size;
use tactus::platform::{Core, Role, ThreadSpec, cpu_list};

use super::Planned;

const COLUMNS: usize = 100;

impl Display for Planned {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.heading(f)?;
        self.cores(f)?;
        self.threads(f)?;
        self.plan.reasons.iter().try_for_each(|reason| writeln!(f, "{reason}"))?;
        writeln!(f, "Pipeline depth: {}.", self.settings.pipeline_depth)?;
        self.grants(f)
    }
}

impl Planned {
    fn heading(&self, f: &mut Formatter) -> fmt::Result {
        let count = |count, one, many| format!("{count} {}", if count == 1 { one } else { many });
        let classes = self.topology.cores.iter().map(|core| core.class + 1).max().unwrap_or(1);
        let mut facts = vec![
            count(self.topology.cores.len(), "core", "cores"),
            count(self.topology.cpus().len(), "CPU", "CPUs"),
            count(classes, "speed class", "speed classes"),
        ];
        facts.extend(
            self.topology.quota.map(|cpus| format!("a quota of {}", count(cpus, "CPU", "CPUs"))),
        );
        facts.push(match &self.settings.file {
            Some(path) => format!("settings from {}", path.display()),
            None => "default settings".into(),
        });
        writeln!(f, "{}: {}\n", self.platform.name(), facts.join(", "))
    }

    /// One box for each core, under a heading for those of one class, package and cache.
    fn cores(&self, f: &mut Formatter) -> fmt::Result {
        let mut groups = BTreeMap::<_, Vec<String>>::new();
        for core in &self.topology.cores {
            let key = (std::cmp::Reverse(core.class), core.package, core.cache);
            groups.entry(key).or_default().push(self.cell(core));
        }
        for ((class, package, cache), cells) in groups {
            let kind = match self.topology.performance_class() {
                0 => "Cores".into(),
                fast if class.0 >= fast => format!("Performance cores, class {},", class.0),
                _ => format!("Efficiency cores, class {},", class.0),
            };
            writeln!(f, "{kind} of package {package}, sharing cache {cache}")?;
            // One crowded core should not widen all the others.
            let mut widths: Vec<_> = cells.iter().map(String::len).collect();
            widths.sort_unstable();
            let width = widths[widths.len() * 7 / 8];
            for row in cells.chunks(((COLUMNS - 1) / (width + 3)).max(1)) {
                let boxes: String = row.iter().map(|cell| format!(" [{cell:width$}]")).collect();
                writeln!(f, " {boxes}")?;
            }
        }
        writeln!(f, "  A box is a core: its CPUs, then the threads whose home it is (w: worker).\n")
    }

    fn cell(&self, core: &Core) -> String {
        let within = |cpus: &Vec<usize>| cpus.iter().all(|cpu| core.cpus.contains(cpu));
        let stays = |thread: &&ThreadSpec| {
            thread.home.as_ref().or(thread.cpus.as_ref()).is_some_and(within)
        };
        let short = |it: &ThreadSpec| it.name.replace("worker-", "w");
        let reserved = self.plan.reserved.contains(&core.cpus[0]).then(|| "reserved".into());
        let words: Vec<_> =
            reserved.into_iter().chain(self.plan.threads().filter(stays).map(short)).collect();
        let cpus = cpu_list::format(&core.cpus);
        if words.is_empty() { cpus } else { format!("{cpus}: {}", words.join(" ")) }
    }

    /// One row for each run of threads that were placed for the same reason.
    fn threads(&self, f: &mut Formatter) -> fmt::Result {
        let threads: Vec<_> = self.plan.threads().collect();
        let alike = |a: &&ThreadSpec, b: &&ThreadSpec| (a.role, &a.reason) == (b.role, &b.reason);
        let titles = ["thread", "CPUs", "priority", "stack", "why"].map(String::from);
        let rows: Vec<_> = [titles].into_iter().chain(threads.chunk_by(alike).map(row)).collect();
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
        for [name, cpus, priority, stack, why] in &rows {
            writeln!(f, "{name:a$}  {cpus:b$}  {priority:c$}  {stack:d$}  {why}")?;
        }
        writeln!(f)
    }

    fn grants(&self, f: &mut Formatter) -> fmt::Result {
        let mut refusals = BTreeMap::<_, Vec<_>>::new();
        for (thread, why) in self.granted.iter().filter_map(|it| Some((it, it.refused.as_ref()?))) {
            refusals.entry(why).or_default().push(thread.name.as_str());
        }
        if refusals.is_empty() && !self.granted.is_empty() {
            writeln!(f, "\nThe OS grants all of this.")?;
        }
        for (why, threads) in refusals {
            writeln!(f, "\nThe OS refuses {} {why}.", threads.join(", "))?;
        }
        Ok(())
    }
}

fn row(threads: &[&ThreadSpec]) -> [String; 5] {
    let (first, last) = (threads[0], threads[threads.len() - 1]);
    let name = match last.name.rsplit_once('-').filter(|_| threads.len() > 1) {
        Some((_, number)) => format!("{} to {number}", first.name),
        None => first.name.clone(),
    };
    let cpus: BTreeSet<_> =
        threads.iter().flat_map(|thread| &thread.cpus).flatten().copied().collect();
    let cpus = if cpus.is_empty() { "any".into() } else { cpu_list::format(&Vec::from_iter(cpus)) };
    let stack =
        if first.role == Role::Window { "main".into() } else { format_size(first.stack_size) };
    [name, cpus, first.priority.name().into(), stack, first.reason.clone()]
}
