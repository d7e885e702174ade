//! A long job: one system does three frames' work in one step.
//!
//! More cores cannot help, since the frame ends only when its longest job does. Work that need not
//! be done in this frame belongs in the Background tier.

use tactus::prelude::*;

use super::crowd::{Crowd, Forecast, Speed};
use super::{HEAVY, phase};

fn look_ahead(mut crowd: Crowd, speed: Speed) -> Crowd {
    crowd.advance(speed.strides_in(HEAVY));
    crowd
}

pub fn faulty(app: App) -> App {
    app.system(
        "forecast crowd",
        |crowd: Res<Crowd>, speed: Res<Speed>, time: Res<Time>, mut forecast: ResMut<Forecast>| {
            if phase(&time) == 0 {
                // The mistake: the whole frame waits for this call.
                forecast.0 = look_ahead(crowd.clone(), *speed);
            }
        },
    )
}

pub fn fixed(app: App) -> App {
    let mut pending = None::<Handle<Crowd>>;
    app.system(
        "forecast crowd",
        move |crowd: Res<Crowd>,
              speed: Res<Speed>,
              time: Res<Time>,
              jobs: Res<Spawner>,
              mut forecast: ResMut<Forecast>| {
            // The cure: start the work on a copy, and take its result in whichever step it is done.
            if let Some(done) = pending.take_if(|work| work.is_done()) {
                forecast.0 = done.wait().unwrap_or_default();
            }
            if phase(&time) == 0 && pending.is_none() {
                let (crowd, speed) = (crowd.clone(), *speed);
                let work = move || look_ahead(crowd, speed);
                pending = Some(jobs.run(Tier::Background, "look ahead", work));
            }
        },
    )
}
