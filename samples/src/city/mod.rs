//! City: five deliveries against the clock, in a city that is larger than the memory budget.
//!
//! Blocks stream in from glTF and PNG files as the van drives, and only change what is seen. The
//! pedestrians' paths are part of the simulation, and arrive at ticks that are named in advance.

mod art;
mod autoplay;
mod best;
mod crowd;
mod draw;
mod files;
mod hud;
mod map;
mod paths;
mod shift;
mod sounds;
mod stream;
mod van;

use std::sync::Arc;

use serde::Serialize;
use tactus::prelude::*;

use crate::cli::SampleOptions;

const DEFAULT_PEDESTRIANS: u32 = 10_000;
pub const MOST_PEDESTRIANS: u32 = 100_000;

/// Ten minutes. Later paths are found as in any other run.
const MOST_PRELOADED_TICKS: u64 = 36_000;

/// About a quarter of the city.
const BUDGET: usize = 224 << 20;

/// Something that happened in the last step.
#[derive(Clone, Copy, Serialize)]
enum Event {
    Bump { speed: f32 },
    Teleported,
    Delivered,
    Won { seconds: f32 },
    Lost,
}

/// With `--preload`, the paths of `frames` frames are found before the first.
pub fn app(options: SampleOptions, frames: Option<u64>) -> App {
    let (count, seed) = (options.count.unwrap_or(DEFAULT_PEDESTRIANS), options.seed.unwrap_or(0));
    let people = crowd::people(count, seed);
    let preloaded_ticks = if options.preload {
        frames.unwrap_or(crowd::round(count)).min(MOST_PRELOADED_TICKS)
    } else {
        0
    };
    let cache = Arc::new(files::Cache::default());

    App::new("city")
        .option("count", count)
        .option("seed", seed)
        .assets(AssetSettings {
            budget: if options.preload { usize::MAX } else { BUDGET },
            ..AssetSettings::default()
        })
        .load(|content| art::Art::load(content, options.model))
        .load({
            let cache = cache.clone();
            move |content| stream::Blocks::load(content, cache, options.preload)
        })
        .load(move |content| sounds::Sounds::load(content, &cache, options.sound))
        .load(move |content| Ok(best::load(content, seed)))
        .load({
            let people = people.clone();
            move |_| Ok(crowd::Planner::new(people, preloaded_ticks))
        })
        .resource(draw::morning())
        .objects(people.iter().map(crowd::Walker::new).collect())
        .objects(people.into_iter().collect())
        .requests::<crowd::Plans>()
        .buffer::<Event>()
        .state(van::Van::default())
        .state(shift::Shift::new(seed))
        .autoplay(autoplay::play)
        .system("drive", van::drive)
        .system("deliver", shift::deliver)
        .system("plan errands", crowd::plan)
        .system("walk", crowd::walk)
        .system("sounds", sounds::play)
        .system("keep best", best::keep)
        .draw("stream blocks", stream::follow_van)
        .draw("draw streets", draw::streets)
        .draw("draw crowd", draw::crowd)
        .draw("draw hud", hud::draw)
}
