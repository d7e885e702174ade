//! The keys of the thread plan.

use tactus_platform::cpu_list::{self, MOST_CPUS};
use tactus_platform::{Cores, Priority, Reserve, Role, Spin, ThreadConfig};

use crate::{Configure, Result, Table, Value};

const KINDS_OF_CORE: [(&str, Cores); 4] = [
    ("performance", Cores::Performance),
    ("efficiency", Cores::Efficiency),
    ("reserved", Cores::Reserved),
    ("any", Cores::Any),
];

impl Configure for ThreadConfig {
    fn configure(&mut self, table: &mut Table) -> Result<()> {
        let most = Self::MOST_THREADS;
        table.read("workers", &mut self.workers, |value| match value.raw().as_table() {
            Some(_) => Err(value.refuse("must be a number; did you mean [worker]?")),
            None => value.whole(0..=most),
        })?;
        table.read("max_workers", &mut self.max_workers, |value| value.whole(0..=most))?;
        table.read("reserved_cores", &mut self.reserved_cores, reserve)?;
        table.read("smt", &mut self.smt, |value| value.switch())?;
        table.read("pin", &mut self.pin, |value| value.switch())?;
        table.read("spin", &mut self.spin, |value| value.choice(&Spin::ALL, Spin::name))?;
        for role in Role::ALL {
            table.section(role.name(), |table| configure_role(self, role, table))?;
        }
        Ok(())
    }
}

fn configure_role(config: &mut ThreadConfig, role: Role, table: &mut Table) -> Result<()> {
    let wishes = config.role_mut(role);
    let allowed = |&priority: &Priority| priority != Priority::Realtime || role == Role::Audio;
    let priorities: Vec<_> = Priority::ALL.into_iter().filter(allowed).collect();
    table.read("cores", &mut wishes.cores, cores)?;
    table.read("priority", &mut wishes.priority, |value| {
        if value.is("realtime") && role != Role::Audio {
            return Err(value.refuse("only audio may be real-time; the nearest choice is \"high\""));
        }
        value.choice(&priorities, Priority::name)
    })?;
    if role != Role::Window {
        let sizes = ThreadConfig::STACK_SIZES;
        table.read("stack_size", &mut wishes.stack_size, |value| value.bytes(sizes))?;
    }
    if role == Role::Background {
        let counts = 1..=ThreadConfig::MOST_THREADS;
        table.read("threads", &mut config.background_threads, |value| value.whole(counts))?;
    }
    Ok(())
}

fn cores(value: &Value) -> Result<Cores> {
    if let Some((_, kind)) = KINDS_OF_CORE.into_iter().find(|kind| value.is(kind.0)) {
        return Ok(kind);
    }
    if let Some(number) = value.integer() {
        let advice = format!("a bare number could be a count; for that CPU, write [{number}]");
        return Err(value.refuse(advice));
    }
    if value.items().is_none() && !value.text().is_some_and(looks_numeric) {
        let kinds = value.offer(&KINDS_OF_CORE.map(|kind| kind.0));
        return Err(value
            .refuse(format_args!("must be a list, a range such as \"2-5\", or one of {kinds}")));
    }
    let cpus = cpus(value)?;
    if cpus.is_empty() {
        return Err(value.refuse("must name a CPU; for all of them, write \"any\""));
    }
    Ok(Cores::Cpus(cpus))
}

fn reserve(value: &Value) -> Result<Reserve> {
    if value.integer().is_some() {
        value.whole(0..=MOST_CPUS).map(Reserve::Count)
    } else if let Some(number) = value.text().and_then(|text| text.trim().parse::<usize>().ok()) {
        let advice =
            format!("that is ambiguous; write {number} for a count, or [{number}] for a CPU");
        Err(value.refuse(advice))
    } else {
        cpus(value).map(Reserve::Cpus)
    }
}

fn looks_numeric(text: &str) -> bool {
    text.trim_start().starts_with(|first: char| first.is_ascii_digit())
}

/// A range or a list in text, or an array of those and of numbers.
fn cpus(value: &Value) -> Result<Vec<usize>> {
    let as_text = |item: &Value| {
        let text = item.text().map(String::from).or_else(|| Some(item.integer()?.to_string()));
        text.unwrap_or_else(|| "not a CPU".into())
    };
    let parts: Vec<_> = value
        .items()
        .map_or_else(|| vec![as_text(value)], |all| all.map(|it| as_text(&it)).collect());
    cpu_list::parse(&parts.join(",")).ok_or_else(|| {
        value.refuse(format_args!(
            "must be CPU numbers below {MOST_CPUS}, with each range rising: [0, 2] or \"0-3,8\""
        ))
    })
}
