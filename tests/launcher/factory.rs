//! Factory, playing itself and played in a real window.

use std::collections::BTreeSet;

use image::RgbImage;
use image::imageops::crop_imm;

use crate::support::*;

const HEADLESS: &str = "run factory --headless --hz 0";

/// Where a tile of iron ore is on the screen, in line with the depot.
const IRON_ORE: (u32, u32) = (316, 372);

fn lawn([r, g, b]: [i32; 3]) -> bool {
    g > r + 15 && g > b + 30
}

fn miner_yellow([r, g, b]: [i32; 3]) -> bool {
    r > 190 && g > 150 && b < 90
}

fn press_blue([r, _, b]: [i32; 3]) -> bool {
    b > 150 && b > 2 * r
}

/// The share of the pixels within `reach` of a point that are `wanted`.
fn share_near(
    picture: &RgbImage,
    (x, y): (u32, u32),
    reach: u32,
    wanted: fn([i32; 3]) -> bool,
) -> f64 {
    share(&crop_imm(picture, x - reach, y - reach, 2 * reach, 2 * reach).to_image(), wanted)
}

/// Whether the order's first bar has begun to fill.
fn has_gears(picture: &RgbImage) -> bool {
    picture.get_pixel(34, 80).0 == [0xee, 0xf4, 0xff]
}

#[test]
fn the_picture_shows_the_plant_and_a_line_that_was_built_and_delivers() {
    let folder = Folder::new();
    if !folder.can_draw() {
        return;
    }
    let [start, later] = [1, 300].map(|frames| {
        folder.run(&format!("{HEADLESS} --count 2000 --frames {frames} --screenshot a.png")).ok();
        folder.picture("a.png")
    });
    assert!(share(&start, lawn) > 0.25, "the plot");
    assert!(share(&start, press_blue) > 0.001, "the plant's presses");
    let plot = |picture| share_near(picture, (640, 330), 150, press_blue);
    assert!(plot(&start) == 0.0 && plot(&later) > 0.005, "the player's presses");
    assert!(share_near(&later, IRON_ORE, 12, miner_yellow) > 0.2, "a miner");
    assert!(!has_gears(&start) && has_gears(&later));
}

#[test]
fn the_state_depends_on_seed_count_and_frames_and_not_on_threads_or_order() {
    let folder = Folder::new();
    let hash = |options: &str| {
        folder.run(&format!("{HEADLESS} --gpu none --report r.json {options}")).ok();
        folder.json("r.json")["state_hash"].as_str().unwrap().to_owned()
    };
    let same = [
        "--frames 300 --count 5000 --workers 0 --record game.replay",
        "--frames 300 --count 5000 --workers 1 --pipeline-depth 1",
        "--frames 300 --count 5000 --workers 7 --pipeline-depth 3",
        "--frames 300 --count 5000 --shuffle 5",
        "--replay game.replay",
    ];
    let same = BTreeSet::from(same.map(hash));
    assert_eq!(same.len(), 1);
    let others = [
        "--frames 301 --count 5000",
        "--frames 300 --count 4999",
        "--frames 300 --count 5000 --seed 1",
    ];
    assert_eq!(BTreeSet::from(others.map(hash)).union(&same).count(), 4);
}

#[test]
fn deliveries_ring_out_over_the_hum() {
    let folder = Folder::new();
    folder.run(&format!("{HEADLESS} --gpu none --count 0 --frames 600 --audio-out a.wav")).ok();
    let (frames, _) = folder.sound("a.wav");
    // By then the building is done.
    let tenths: Vec<_> = frames[240_000..].chunks(4800).map(loudness).collect();
    assert!(tenths.iter().all(|&tenth| tenth > 0.002), "{tenths:?}");
    assert!(tenths.iter().filter(|&&tenth| tenth > 0.05).count() > 5, "{tenths:?}");
}

#[test]
fn the_largest_plant_runs_and_a_larger_one_is_refused() {
    let folder = Folder::new();
    folder.run(&format!("{HEADLESS} --gpu none --frames 2 --count 1000000")).ok();
    folder.run(&format!("{HEADLESS} --count 1000001")).fails(2, &["1000000"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_player_builds_a_line_with_the_mouse_removes_its_miner_and_restarts() {
    let desktop = crate::desktop::Desktop::start();
    let Some(desktop) = desktop.filter(|desktop| desktop.folder.can_draw()) else {
        return;
    };
    let sees = |what, check: &dyn Fn(&RgbImage) -> bool| {
        until(what, || Some(desktop.screen()).filter(check))
    };
    let (x, y) = IRON_ORE;
    let shows = |screen: &RgbImage, x, color| share_near(screen, (x, y), 12, color) > 0.2;
    let game = desktop.play("run factory --count 0 --report r.json --record game.replay");
    sees("the plot is drawn", &|screen| share(screen, lawn) > 0.25);

    desktop.xdotool("mousemove 448 650 click 1");
    sees("the miner's button is lit", &|screen| screen.get_pixel(448, 622).0 == [0xff, 0xcc, 0x44]);
    desktop.xdotool(&format!("mousemove {x} {y} click 1"));
    sees("a miner stands", &|screen| shows(screen, x, miner_yellow));
    desktop.xdotool(&format!("mousemove 430 {y} key 3 click 1"));
    sees("a smelter stands", &|screen| shows(screen, 430, |[r, g, _]| r > 150 && r > 2 * g));
    desktop.xdotool(&format!("mousemove 506 {y} key 4 click 1"));
    sees("a press stands", &|screen| shows(screen, 506, press_blue));

    desktop.xdotool(&format!("mousemove 354 {y} key 1 mousedown 1"));
    sees("a belt starts", &|screen| shows(screen, 367, |[r, g, b]| r.max(g).max(b) < 70));
    desktop.xdotool(&format!("mousemove 622 {y}"));
    sees("a gear is delivered", &has_gears);

    desktop.xdotool(&format!("mouseup 1 mousemove {x} {y} click 3"));
    sees("the miner is gone", &|screen| !shows(screen, x, miner_yellow));
    desktop.xdotool("key n");
    sees("the game restarts", &|screen| !has_gears(screen) && !shows(screen, 506, press_blue));
    desktop.xdotool("key Escape");
    game.end().ok();

    let folder = &desktop.folder;
    folder.run(&format!("{HEADLESS} --gpu none --replay game.replay --report again.json")).ok();
    assert_eq!(folder.json("again.json")["state_hash"], folder.json("r.json")["state_hash"]);
}
