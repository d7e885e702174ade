//! A real window that is resized, hidden, and robbed of its device, with and without the overlay.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use image::RgbImage;
use image::imageops::crop_imm;
use tactus::explain::{Analysis, Cause, Trace, Undrawn};
use tactus::gpu::Gpu;
use tactus::prelude::*;

use crate::desktop::Desktop;
use crate::overlay::has_overlay;
use crate::own_game::{ball_game, ball_green, is_the_game, this_test_as_a_game};
use crate::support::*;

/// Shows a ball. Space destroys the device, and has the ball change colour afterwards.
fn play() {
    static LOSSES: AtomicU32 = AtomicU32::new(0);

    let control = |input: Res<Input>, gpu: Res<Gpu>, mut window: ResMut<Window>| {
        if input.pressed(Key::Space) {
            drop(gpu.call("destroy", |context| {
                context.device().destroy();
                LOSSES.fetch_add(1, Relaxed);
                Ok(())
            }));
        }
        assert!(!input.held(Key::F3), "F3 reached the simulation");
        input.pressed(Key::Escape).then(|| window.close());
    };
    ball_game("fragile", || [false, true, false][LOSSES.load(Relaxed) as usize])
        .system("control", control)
        .run()
        .unwrap();
}

#[test]
fn a_window_survives_resizing_hiding_and_lost_devices() {
    if is_the_game() {
        return play();
    }
    let Some(desktop) = Desktop::start().filter(|desktop| desktop.folder.can_draw()) else {
        return;
    };
    let game = Running::start(&mut this_test_as_a_game(|own, flags| desktop.command(own, flags)));
    // The overlay has reds and greens of its own.
    let left = |screen: &RgbImage| crop_imm(screen, 0, 0, 860, 720).to_image();
    let red = |screen: &RgbImage| share(&left(screen), barrel_red);
    let green = |screen: &RgbImage| share(&left(screen), ball_green);
    let sees = |what, measure: &dyn Fn(&RgbImage) -> f64, range: std::ops::Range<f64>| {
        until(what, || Some(measure(&desktop.screen())).filter(|area| range.contains(area)))
    };
    let window = |action| desktop.xdotool(&format!("search --name ^fragile$ {action}"));

    let whole = sees("the ball is drawn", &red, 0.05..0.5);
    let (full, quarter) = (whole * 0.9..whole * 1.1, whole * 0.2..whole * 0.3);
    window("windowsize --sync 640 360");
    sees("the picture shrinks", &red, quarter.clone());
    window("windowunmap --sync");
    sees("the window hides", &red, 0.0..0.001);
    window("windowmap --sync %1 windowfocus --sync");
    sees("it shows again", &red, quarter.clone());

    desktop.xdotool("key space");
    sees("the ball returns on a new device", &green, quarter);
    window("windowsize --sync 1280 720");
    let overlay_is =
        |shown| until("F3 is obeyed", || (has_overlay(&desktop.screen()) == shown).then_some(()));
    overlay_is(false);
    desktop.xdotool("key F3");
    overlay_is(true);
    desktop.xdotool("key space");
    sees("and on a third", &red, full);
    overlay_is(true);
    desktop.xdotool("key F3");
    overlay_is(false);
    desktop.xdotool("key Escape");
    game.end().ok();
}

#[test]
fn frames_that_a_busy_gpu_never_shows_are_counted_and_explained() {
    let folder = Folder::new();
    if !folder.can_draw() {
        return;
    }
    let (release, released) = std::sync::mpsc::channel::<()>();
    let (mut release, mut released) = (Some(release), Some(released));
    let occupy = move |gpu: Res<Gpu>, time: Res<Time>| {
        if let Some(released) = released.take() {
            drop(gpu.call("occupy", move |_| Ok(released.recv())));
        }
        release.take_if(|_| time.tick() == 19);
    };
    let trace = Some(folder.path("busy.trace"));
    let settings = Settings { headless: true, frames: Some(20), trace, ..Settings::default() };
    let report = App::new("busy").system("occupy", occupy).run_with(settings).unwrap();
    // Two frames have packets, and the last two may find one free.
    assert!((16..=18).contains(&report.undrawn_frames), "{}", report.undrawn_frames);
    assert!(report.summary().contains("the GPU was too slow"));

    let explained = folder.run("explain busy.trace --json").ok().stdout;
    let explained: serde_json::Value = serde_json::from_str(&explained).unwrap();
    let reasons = explained["undrawn"].as_array().unwrap();
    let frames = reasons.iter().map(|reason| reason["frames"].as_u64().unwrap());
    assert_eq!(frames.sum::<u64>(), report.undrawn_frames);
    assert!(reasons.iter().any(|reason| reason["culprit"] == "occupy"), "{reasons:?}");
}

#[test]
fn a_window_on_a_slow_gpu_has_counts_that_add_up_and_is_not_late_for_it() {
    if is_the_game() {
        let stall = |gpu: Res<Gpu>, time: Res<Time>| {
            if time.tick().is_multiple_of(20) {
                drop(gpu.call("stall", |_| {
                    std::thread::sleep(Duration::from_millis(250));
                    Ok(())
                }));
            }
        };
        let (report, trace) = (Some("r".into()), Some("t".into()));
        let settings = Settings { frames: Some(40), report, trace, ..Settings::default() };
        App::new("slow").system("stall", stall).run_with(settings).unwrap();
        return;
    }
    let Some(desktop) = Desktop::start().filter(|desktop| desktop.folder.can_draw()) else {
        return;
    };
    Ended::of(&mut this_test_as_a_game(|own, flags| desktop.command(own, flags))).ok();
    let report = desktop.folder.json("r");
    let counts = ["undrawn_frames", "skipped_frames"].map(|key| report[key].as_u64().unwrap());
    assert!((1..40).contains(&counts[0]) && counts[1] > 0, "{counts:?}");

    let analysis = Analysis::new(&Trace::open(desktop.folder.path("t")).unwrap());
    let add = |sums: [u64; 2], it: &Undrawn| [sums[0] + it.frames, sums[1] + it.skipped];
    assert_eq!(analysis.undrawn().iter().fold([0, 0], add), counts);
    assert_eq!(report["late_frames"], analysis.late_frames().count());
    let held_up = analysis.late_frames().find(|late| late.cause == Cause::BetweenFrames);
    assert!(held_up.is_none(), "{}", analysis.report(None));
}

#[test]
fn the_quality_in_the_settings_file_reaches_the_picture() {
    let folder = Folder::new();
    if !folder.can_draw() {
        return;
    }
    let [fast, fine] = ["fast", "fine"].map(|quality| {
        std::fs::write(folder.path("tactus.toml"), format!("quality = \"{quality}\"")).unwrap();
        folder.run("run barrels --headless --frames 1 --screenshot a.png").ok();
        let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
        std::collections::HashSet::<_>::from_iter(picture.pixels().copied()).len()
    });
    assert!(fine > fast, "smooth edges should add colours: {fine} against {fast}");
}
