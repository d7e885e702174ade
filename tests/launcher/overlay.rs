//! The overlay, in screenshots and at the press of F3.

use image::RgbImage;
use image::imageops::crop_imm;

use crate::support::*;

/// The share of the overlay's upper part that is `wanted`.
fn in_panel(screen: &RgbImage, wanted: impl Fn([i32; 3]) -> bool) -> f64 {
    share(&crop_imm(screen, 880, 20, 380, 200).to_image(), wanted)
}

/// Whether the trough of the chart and of the bars is there.
pub fn has_overlay(screen: &RgbImage) -> bool {
    let is_trough =
        |pixel: [i32; 3]| pixel.iter().zip([40, 44, 54]).all(|(a, b)| (a - b).abs() < 3);
    in_panel(screen, is_trough) > 0.1
}

#[test]
fn a_screenshot_shows_it_and_the_game_is_the_same() {
    let folder = Folder::new();
    if !folder.can_draw() {
        return;
    }
    for (name, option) in [("plain", ""), ("shown", "--overlay")] {
        let files = format!("--screenshot {name}.png --report {name}.json --record {name}.replay");
        folder.run(&format!("run barrels --headless --count 20 --frames 10 {files} {option}")).ok();
    }
    let [plain, shown] = ["plain.png", "shown.png"].map(|name| folder.picture(name));
    assert!(has_overlay(&shown) && !has_overlay(&plain));
    let left = |picture| crop_imm(picture, 0, 0, 860, 720).to_image();
    assert!(left(&plain) == left(&shown), "the rest of the picture changed");
    assert_eq!(folder.json("plain.json")["state_hash"], folder.json("shown.json")["state_hash"]);
    let replay = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(replay("plain.replay") == replay("shown.replay"));
}

#[test]
fn late_frames_show_in_red() {
    let folder = Folder::new();
    if folder.can_draw() {
        let game = "run lab --case long-job --headless --hz 10000 --frames 40";
        folder.run(&format!("{game} --overlay --screenshot late.png")).ok();
        assert!(
            in_panel(&folder.picture("late.png"), |[r, g, b]| r > 240 && g < 110 && b < 100) > 0.01
        );
    }
}
