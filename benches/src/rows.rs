//! Every row: its workload, its sizes and its target.

use crate::engine::{
    Access, Chains, City, Commit, Errand, Exchange, Factory, Files, Lifetime, Loads, Mixing, Phase,
    Profiled, Sample, Saves, Scene, Swarm, Written,
};
use crate::trial::{Experiment, Figures, Threads};
use crate::work::UNIT;
use crate::workloads::{
    Batch, Graph, Hitch, Items, JoinTree, Loop, Nest, PingPong, Setting, Shape, Workload,
};

pub struct Row {
    pub name: &'static str,
    pub experiment: Experiment,
    pub metric: Metric,
    pub targets: Vec<Target>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// In the first table, and in the geometric mean.
    Headline,
    /// In the first table only.
    Supporting,
    /// In the second table: a shape that the scheduler was not designed around.
    Untuned,
    /// In the third table: the engine above the scheduler.
    Engine,
    /// In the fourth table: whole processes, and files.
    Launcher,
    /// In the fourth table, and too slow to set up unless it is named.
    OnRequest,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Nanos,
    Micros,
    Millis,
    PeakMebibytes,
    BackgroundCores,
    BytesPerJob,
    Utilisation,
    CpuPercent,
    NanosPerUnit,
    BytesPerUnit,
    Ratio,
}

impl Metric {
    pub fn read(self, figures: &Figures) -> Option<f64> {
        match self {
            Self::Nanos => Some(figures.nanos),
            Self::Micros => Some(figures.nanos / 1e3),
            Self::Millis => Some(figures.nanos / 1e6),
            Self::PeakMebibytes => figures.peak_bytes.map(|bytes| bytes / f64::from(1 << 20)),
            Self::BackgroundCores => figures.background_cores,
            Self::BytesPerJob => figures.bytes_per_job,
            Self::Utilisation => figures.utilisation,
            Self::CpuPercent => figures.cpu_percent,
            Self::NanosPerUnit => figures.nanos_per_unit,
            Self::BytesPerUnit => figures.bytes_per_unit,
            Self::Ratio => figures.ratio,
        }
    }
}

/// What Tactus's figure must be.
#[derive(Clone, Copy)]
pub enum Target {
    NoSlowerThanBest,
    TimesFasterThanBest(f64),
    WithinTimesBest(f64),
    WithinTimesSerial(f64),
    TimesFasterThanSerial(f64),
    /// Against its own figure in the row of this name.
    WithinTimesRow(f64, &'static str),
    AtLeast(f64),
    Under(f64),
}

pub fn all() -> Vec<Row> {
    let untuned = untuned().into_iter().map(|row| Row { role: Role::Untuned, ..row });
    let engine = engine().into_iter().map(|row| Row { role: Role::Engine, ..row });
    let launcher = lifetimes().chain(features()).map(|row| Row { role: Role::Launcher, ..row });
    let rebuild = row("rebuild_ms", Metric::Millis, Workload::Engine(Scene::Rebuild));
    let rebuild = Row { role: Role::OnRequest, ..rebuild };
    specified().into_iter().chain(untuned).chain(engine).chain(launcher).chain([rebuild]).collect()
}

pub fn usual() -> Vec<Row> {
    all().into_iter().filter(|row| row.role != Role::OnRequest).collect()
}

/// The rows with these names, and those that their targets refer to.
pub fn named(names: &[String]) -> Vec<Row> {
    let mut rows = all();
    let is_named = |row: &Row| names.iter().any(|name| name == row.name);
    let targets = rows.iter().filter(|row| is_named(row)).flat_map(|row| &row.targets);
    let bases: Vec<_> = targets
        .filter_map(|target| match *target {
            Target::WithinTimesRow(_, base) => Some(base),
            _ => None,
        })
        .collect();
    rows.retain(|row| is_named(row) || bases.contains(&row.name));
    rows
}

#[rustfmt::skip]
fn specified() -> Vec<Row> {
    use {Metric::*, Setting::*, Target::*};

    let lattice = |steps, allows_layers| Workload::Graph(Graph {
        shape: Shape::Lattice { layers: 20, width: 50 }, steps, allows_layers,
    });
    let hitch = Workload::Hitch(Hitch {
        hz: 120, frame: Items::even(256, 16 * UNIT), jobs: 4, slices: 200, slice_steps: 50 * UNIT, checkpoints: true,
    });
    vec![
        row("join_ns", Nanos, tree(20, 0)).headline(NoSlowerThanBest),
        row("spawn_ns", Nanos, scope(10_000, 0)).headline(TimesFasterThanBest(3.0)),
        row("tiny_ns", Nanos, looped(Items::even(64, 7), Batched(1_000))).headline(WithinTimesSerial(1.15)),
        row("tick_us", Micros, looped(Items::even(64, UNIT / 4), Tick { phases: 200, serial_steps: 10 * UNIT })).headline(NoSlowerThanBest),
        row("skew_us", Micros, looped(Items::even(1_024, UNIT).with_heavy(0..64, 50 * UNIT), Alone)).headline(NoSlowerThanBest),
        // Its nodes are empty, so following the edges is the workload. The next row ignores them.
        row("graph0_us", Micros, lattice(0, false)).headline(TimesFasterThanBest(3.0)),
        row("graph0_layers_us", Micros, lattice(0, true)),
        row("graph1_us", Micros, lattice(UNIT, true)).headline(NoSlowerThanBest),
        row("cold_us", Micros, looped(Items::even(64, UNIT), Cold { serial_steps: 2_000 * UNIT })).headline(WithinTimesBest(1.15)),
        row("paced_cpu_us", Micros, looped(Items::even(250, 4 * UNIT), Paced { hz: 60 })).headline(WithinTimesSerial(1.10)),
        row("hitch_p99_us", Micros, hitch).headline(TimesFasterThanBest(1.85)),
    ]
}

#[rustfmt::skip]
fn untuned() -> Vec<Row> {
    use {Metric::*, Setting::*};

    let graph = |shape| Workload::Graph(Graph { shape, steps: UNIT, allows_layers: true });
    let tasks = |len| Workload::Tasks(Batch { len, steps: 0 });
    vec![
        row("loop_8_heavy_us", Micros, looped(Items::even(8, 200 * UNIT), Alone)),
        row("loop_1k_us", Micros, looped(Items::even(1_000, UNIT), Alone)),
        row("loop_1m_trivial_us", Micros, looped(Items::even(1_000_000, 1), Alone)),
        row("skew_end_us", Micros, looped(Items::even(1_024, UNIT).with_heavy(960..1_024, 50 * UNIT), Alone)),
        row("nested_us", Micros, Workload::Nest(Nest { outer: 15, inner: 128, steps: UNIT })),
        row("crowded_us", Micros, looped(Items::even(1_000, UNIT), Alone)).on(Threads::Crowded(4)),
        row("join_work_ns", Nanos, tree(12, UNIT)),
        row("chain_us", Micros, graph(Shape::Chain { len: 1_000 })),
        row("fan_us", Micros, graph(Shape::Fan { width: 2_000 })),
        row("scope_work_ns", Nanos, scope(10_000, UNIT)),
        row("scope_10k_ns", Nanos, scope(10_000, 0)),
        row("scope_1m_ns", Nanos, scope(1_000_000, 0)),
        row("scope_10k_bytes", BytesPerJob, scope(10_000, 0)),
        row("scope_1m_bytes", BytesPerJob, scope(1_000_000, 0)),
        row("tasks_10k_ns", Nanos, tasks(10_000)),
        row("tasks_1m_ns", Nanos, tasks(1_000_000)),
        row("tasks_10k_bytes", BytesPerJob, tasks(10_000)),
        row("tasks_1m_bytes", BytesPerJob, tasks(1_000_000)),
        row("ping_pong_ns", Nanos, Workload::PingPong(PingPong { round_trips: 1_000 })),
    ]
}

#[rustfmt::skip]
fn engine() -> Vec<Row> {
    use {Metric::*, Target::*, Written::*};

    let row = |name, metric, scene| row(name, metric, Workload::Engine(scene));
    let chains = |count, length, steps| Scene::Chains(Chains { count, length, steps });
    let commit = |written| Scene::Commit(Commit { objects: 1_000_000, written });
    let factory = |units, with_serial| Scene::Factory(Factory { units, frames: 150, with_serial });
    let (usual, vast) = (factory(100_000, true), factory(1_000_000, false));
    let most_cores = (Threads::PerCore.count() * 4) as f64 / 5.0;
    vec![
        row("systems_small_us", Micros, chains(250, 4, UNIT / 10)).aim(TimesFasterThanBest(3.0)),
        row("systems_heavy_us", Micros, Scene::Swarm(Swarm { objects: 100_000 })).aim(NoSlowerThanBest),
        row("chains_us", Micros, chains(2_000, 3, UNIT)).aim(TimesFasterThanSerial(most_cores)),
        row("commit_all_parallel_us", Micros, commit(All)),
        // Written as the parts below are, on one thread and by id, so that only the amount differs.
        row("commit_all_us", Micros, commit(Adjacent(1))),
        row("commit_adjacent_us", Micros, commit(Adjacent(100))).aim(WithinTimesRow(0.05, "commit_all_us")),
        row("commit_scattered_us", Micros, commit(Scattered(100))),
        row("factory_frame_us", Micros, usual).aim(TimesFasterThanSerial(1.8)),
        row("factory_utilisation", Utilisation, usual).aim(AtLeast(0.92)),
        row("factory_100k_unit_ns", NanosPerUnit, usual),
        row("factory_1m_unit_ns", NanosPerUnit, vast).aim(WithinTimesRow(1.3, "factory_100k_unit_ns")),
        row("factory_100k_unit_bytes", BytesPerUnit, usual),
        row("factory_1m_unit_bytes", BytesPerUnit, vast).aim(WithinTimesRow(1.3, "factory_100k_unit_bytes")),
        row("physics_step_us", Micros, Scene::Physics).aim(TimesFasterThanSerial(1.6)).aim(NoSlowerThanBest),
        row("city_preloaded_p99_us", Micros, Scene::City(City::Preloaded)),
        row("city_p99_us", Micros, Scene::City(City::Streaming)).aim(WithinTimesRow(1.15, "city_preloaded_p99_us")),
        row("city_bg_cores", BackgroundCores, Scene::City(City::Streaming)),
        row("city_kills_p99_us", Micros, Scene::City(City::UnderKills)).aim(WithinTimesRow(1.15, "city_preloaded_p99_us")),
        row("city_share_of_budget", Ratio, Scene::City(City::LongDrive)).aim(Under(1.0)),
        row("recorder_cost", Ratio, Scene::Profiled(Profiled::Recorder)).aim(Under(1.02)),
        row("prediction_error", Ratio, Scene::Profiled(Profiled::Prediction)).aim(Under(0.15)),
        row("tracy_cost", Ratio, Scene::Profiled(Profiled::Tracy)).aim(Under(1.05)),
        row("loads_over_floor", Ratio, Scene::Loads(Loads { count: 100 })).aim(Under(1.1)),
        row("mix_256_voices_us", Micros, Scene::Mixing(Mixing { voices: 256 })).aim(TimesFasterThanBest(2.0)),
        row("helper_call_us", Micros, Scene::Exchange(Exchange { bytes: 0 })).aim(WithinTimesSerial(2.0)),
        row("helper_64mib_us", Micros, Scene::Exchange(Exchange { bytes: 64 << 20 })).aim(TimesFasterThanSerial(2.0)),
        row("idle_cpu_percent", CpuPercent, Scene::Empty).aim(Under(1.0)),
    ]
}

#[rustfmt::skip]
fn lifetimes() -> impl Iterator<Item = Row> {
    use {Metric::*, Phase::*};

    let scene = |sample, scale, phase| Scene::Lifetime(Lifetime { sample, scale, phase });
    let prompt = Target::Under(300.0);
    let of = move |sample: Sample| {
        let rows = |what, metric, phase| {
            scaled(&format!("{}_{what}", sample.facts().0), metric, |scale| scene(sample, scale, phase))
        };
        let [start, vast_start] = rows("start_ms", Millis, Start);
        let exits = rows("exit_ms", Millis, Exit).map(|row| row.aim(Target::Under(2_000.0)));
        [[start.aim(prompt), vast_start], rows("p50_us", Micros, Play), rows("peak_mib", PeakMebibytes, Play), exits]
    };
    Sample::ALL.into_iter().flat_map(of).flatten().chain([
        row("city_first_start_ms", Millis, Workload::Engine(scene(Sample::City, 1, FirstStart))).aim(prompt),
        row("barrels_gpu_start_ms", Millis, Workload::Engine(scene(Sample::Barrels, 1, GpuStart))),
    ])
}

#[rustfmt::skip]
fn features() -> impl Iterator<Item = Row> {
    use {Access::*, Errand::*, Metric::*};

    let fixed = |name, errand| row(name, Millis, Workload::Engine(Scene::Errand(errand)));
    let errand = |name, of: fn(usize) -> Errand| scaled(name, Millis, |n| Scene::Errand(of(n)));
    let files = |access, count, bytes| Scene::Files(Files { access, count, bytes });
    let saves = |access, items| Scene::Saves(Saves { access, items });
    let pairs = [
        errand("inspect_model_ms", |n| InspectModel { triangles: 100_000 * n }),
        errand("inspect_sound_ms", |n| InspectSound { seconds: 30 * n }),
        errand("plan_ms", |n| Plan { cpus: 32 * n }),
        errand("explain_ms", |n| Explain { frames: 600 * n }),
        errand("record_ms", |n| Record { frames: 200 * n }),
        errand("replay_ms", |n| Replay { frames: 200 * n }),
        errand("audio_out_ms", |n| AudioOut { frames: 200 * n }),
        errand("screenshot_ms", |n| Screenshot { barrels: 500 * n }),
        scaled("read_small_files_us", Micros, |n| files(Read, 100 * n, 4 << 10)),
        scaled("read_large_file_us", Micros, |n| files(Read, 1, (4 << 20) * n)),
        scaled("write_small_files_us", Micros, |n| files(Write, 10 * n, 4 << 10)),
        scaled("write_large_file_us", Micros, |n| files(Write, 1, (4 << 20) * n)),
        scaled("save_open_us", Micros, |n| saves(Read, 1_000 * n)),
        scaled("save_write_us", Micros, |n| saves(Write, 1_000 * n)),
    ];
    [fixed("list_ms", List), fixed("new_ms", New)].into_iter().chain(pairs.into_iter().flatten())
}

/// A row at its usual size, and one with `10x` before its unit at ten times that.
fn scaled(name: &str, metric: Metric, scene: impl Fn(usize) -> Scene) -> [Row; 2] {
    let (stem, unit) = name.rsplit_once('_').expect("a name ends with its unit");
    [(name.to_owned(), 1), (format!("{stem}_10x_{unit}"), 10)]
        .map(|(name, scale)| row(name.leak(), metric, Workload::Engine(scene(scale))))
}

fn looped(items: Items, setting: Setting) -> Workload {
    Workload::Loop(Loop { items, setting })
}

fn tree(depth: u32, leaf_steps: u32) -> Workload {
    Workload::JoinTree(JoinTree { depth, leaf_steps })
}

fn scope(len: usize, steps: u32) -> Workload {
    Workload::Scope(Batch { len, steps })
}

fn row(name: &'static str, metric: Metric, workload: Workload) -> Row {
    let experiment = Experiment { workload, threads: Threads::PerCore };
    Row { name, experiment, metric, targets: Vec::new(), role: Role::Supporting }
}

impl Row {
    fn aim(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    fn headline(self, target: Target) -> Self {
        Self { role: Role::Headline, ..self.aim(target) }
    }

    fn on(self, threads: Threads) -> Self {
        Self { experiment: Experiment { threads, ..self.experiment }, ..self }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::drivers::Scheduler;

    #[test]
    fn no_two_rows_share_a_name() {
        assert_eq!(all().iter().map(|row| row.name).collect::<HashSet<_>>().len(), all().len());
    }

    #[test]
    fn the_recorded_column_repeats_each_scheduler_row_of_tactus() {
        for Row { experiment, name, .. } in specified() {
            let trials = Scheduler::TactusRecorded.trials(experiment);
            assert!(matches!(trials[..], [only] if only.experiment == experiment), "{name}");
        }
    }
}
