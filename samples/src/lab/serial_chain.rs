//! A serial chain: twelve guilds plan their routes, each around the plans of those before it.
//!
//! No link is long, but all twelve write the forecast, so they run one after another while the
//! other cores stand idle. A dependency that cannot be broken can still be spread over frames.

use tactus::prelude::*;

use super::crowd::{Crowd, Forecast, Speed};
use super::{HEAVY, phase};

const GUILDS: [&str; 12] = [
    "route bakers",
    "route brewers",
    "route carters",
    "route coopers",
    "route dyers",
    "route fishers",
    "route guards",
    "route masons",
    "route millers",
    "route smiths",
    "route tanners",
    "route weavers",
];

/// The mistake: every link runs in the same step.
pub fn faulty(app: App) -> App {
    add_guilds(app, |_| 0)
}

/// The cure: a pipeline. Each link takes up in the next step what the last one left.
pub fn fixed(app: App) -> App {
    add_guilds(app, |link| link)
}

fn add_guilds(app: App, step_of: fn(u64) -> u64) -> App {
    (0..).zip(GUILDS).fold(app, |app, (link, name)| {
        let plan = move |crowd: Res<Crowd>,
                         speed: Res<Speed>,
                         time: Res<Time>,
                         mut forecast: ResMut<Forecast>| {
            if phase(&time) == step_of(link) {
                if link == 0 {
                    forecast.0.clone_from(&crowd);
                }
                forecast.0.advance(speed.strides_in(HEAVY) / GUILDS.len());
            }
        };
        app.system(name, plan)
    })
}
