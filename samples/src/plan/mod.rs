//! The `plan` command: which threads run on which cores, and why.

mod map;

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use tactus::platform::{self, Platform, ThreadPlan, ThreadReport, ThreadSpec, Topology};
use tactus::{Error, Settings};

/// The machine and the settings to plan for.
#[derive(Args)]
pub struct PlanOptions {
    /// Thread and engine settings, TOML [default: tactus.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The OS whose rules and settings apply [default: this one]
    #[arg(long, value_parser = platform())]
    platform: Option<Platform>,
    /// Read the machine from DIR/sys/devices/system/cpu
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,
    /// Frame workers beside the coordinator, in place of the file's
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn platform() -> impl TypedValueParser<Value = Platform> {
    let named = |name: String| Platform::NAMED.into_iter().find(|it| it.name() == name);
    PossibleValuesParser::new(Platform::NAMED.map(Platform::name))
        .map(move |name| named(name).expect("it is one of these"))
}

/// A plan, and all that it was made from.
struct Planned {
    topology: Topology,
    platform: Platform,
    settings: Settings,
    plan: ThreadPlan,
    /// What the OS grants each thread, if the plan is for this machine.
    granted: Vec<ThreadReport>,
}

pub fn show(options: &PlanOptions) -> tactus::Result<String> {
    let topology = match &options.sysroot {
        Some(root) => Topology::from_sysroot(root).map_err(|why| Error::file(root, why))?,
        None => Topology::detect(),
    };
    let platform = options.platform.unwrap_or(Platform::HOST);
    let from_file = Settings::load_for(options.config.as_deref(), &topology, platform)?;
    let settings = Settings { workers: options.workers, ..from_file };
    let plan = settings.plan(&topology, platform)?;
    let is_here = options.sysroot.is_none() && platform == Platform::HOST;
    let granted = plan.threads().filter(|_| is_here).map(try_out).collect::<Result<_, _>>()?;
    let planned = Planned { topology, platform, settings, plan, granted };
    Ok(if options.json { format!("{:#}\n", planned.json()) } else { planned.to_string() })
}

/// Starts a thread as `spec` says, only to see what it gets.
fn try_out(spec: &ThreadSpec) -> tactus::Result<ThreadReport> {
    let thread = platform::spawn(spec.clone(), |thread| thread.report()).map_err(Error::Start)?;
    Ok(thread.join().expect("reporting does not panic"))
}

impl Planned {
    fn json(&self) -> Value {
        let Self { topology, plan, .. } = self;
        let cores = topology.cores.iter().map(|core| {
            json!({ "cpus": core.cpus, "class": core.class, "cache": core.cache, "package": core.package })
        });
        let everywhere = topology.cpus();
        let threads = plan.threads().enumerate().map(|(at, thread)| {
            let granted = self.granted.get(at).map(|got| {
                json!({ "cpus": got.cpus, "priority": got.priority.name(), "refused": got.refused })
            });
            json!({
                "name": thread.name,
                "role": thread.role.name(),
                "cpus": thread.cpus.as_ref().unwrap_or(&everywhere),
                "home": thread.home,
                "pinned": thread.cpus.is_some(),
                "priority": thread.priority.name(),
                "stack_size": thread.stack_size,
                "reason": thread.reason,
                "granted": granted,
            })
        });
        json!({
            "platform": self.platform.name(),
            "config": self.settings.file.as_ref().map(|path| path.to_string_lossy()),
            "quota": topology.quota,
            "cores": cores.collect::<Value>(),
            "threads": threads.collect::<Value>(),
            "reserved": plan.reserved,
            "spin": plan.spin.name(),
            "pipeline_depth": self.settings.pipeline_depth,
            "reasons": plan.reasons,
        })
    }
}
