//! A priority inversion: low-priority AI holds data that drawing needs.
//!
//! The AI is rightly in the Background tier. But it plans in place, under the lock that a draw
//! system takes, so the most urgent work waits for the least.

use std::sync::Arc;
use std::time::Instant;

use tactus::jobs::lock::Mutex;
use tactus::prelude::*;

use super::crowd::{Crowd, Forecast};
use super::{HEAVY, phase};

/// Looks as far ahead as its time allows.
fn think(plan: &mut Crowd) {
    let started = Instant::now();
    while started.elapsed() < HEAVY {
        plan.step();
    }
}

pub fn faulty(app: App) -> App {
    type Plan = Arc<Mutex<Crowd>>;
    let mut thinking = None::<Handle<()>>;
    let start = move |crowd: Res<Crowd>, plan: Res<Plan>, time: Res<Time>, jobs: Res<Spawner>| {
        if phase(&time) == 0 && thinking.as_ref().is_none_or(Handle::is_done) {
            let (crowd, plan) = (crowd.clone(), plan.clone());
            thinking = Some(jobs.run(Tier::Background, "crowd AI", move || {
                // The mistake: the lock is held for as long as the thinking takes.
                let mut plan = plan.lock();
                *plan = crowd;
                think(&mut plan);
            }));
        }
    };
    app.resource(Plan::new(Mutex::new("crowd plan", Crowd::default())))
        .system("start AI", start)
        .draw("read plan", |plan: Res<Plan>, mut forecast: ResMut<Forecast>| {
            forecast.0.clone_from(&plan.lock());
        })
}

pub fn fixed(app: App) -> App {
    let mut thinking = None::<Handle<Crowd>>;
    let start = move |crowd: Res<Crowd>,
                      time: Res<Time>,
                      jobs: Res<Spawner>,
                      mut forecast: ResMut<Forecast>| {
        // The cure: the AI owns its plan until it is done, and drawing keeps the last one.
        if let Some(done) = thinking.take_if(|work| work.is_done()) {
            forecast.0 = done.wait().unwrap_or_default();
        }
        if phase(&time) == 0 && thinking.is_none() {
            let mut plan = crowd.clone();
            thinking = Some(jobs.run(Tier::Background, "crowd AI", move || {
                think(&mut plan);
                plan
            }));
        }
    };
    app.system("start AI", start)
}
