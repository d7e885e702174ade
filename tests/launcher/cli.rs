//! Commands, usage errors and exit statuses.

use crate::support::*;

#[test]
fn list_names_the_samples() {
    assert!(Folder::new().run("list").ok().stdout.starts_with("barrels "));
}

#[test]
fn graph_prints_the_systems_for_graphviz() {
    let dot = Folder::new().run("graph barrels").ok().stdout;
    assert!(
        dot.starts_with("digraph") && dot.contains("\"physics\"") && dot.contains("\"draw hud\"")
    );
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_mistake() {
    let folder = Folder::new();
    for (arguments, mistake) in [
        ("run barels", "barrels"),
        ("inspect", "FILE"),
        ("run barrels --frames many", "--frames"),
        ("run barrels --hz NaN", "--hz"),
        ("run barrels --count 100001", "100000"),
        ("run barrels --workers 5000", "1023 workers"),
        ("run barrels --pipeline-depth 4", "1, 2 or 3"),
        ("run barrels --gpu none --screenshot a.png", "screenshot"),
        ("run barrels --report out --audio-out ./out", "named twice"),
    ] {
        folder.run(arguments).fails(2, &[mistake]);
    }
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_game_starts() {
    let folder = Folder::new();
    folder.write("file", "");
    // With no `--frames`, a game that had started would never end.
    for option in ["--report", "--audio-out", "--screenshot"] {
        let game = Running::start(
            &mut folder.tactus(&format!("run barrels --headless {option} file/out")),
        );
        game.end().fails(1, &["cannot write", "out"]);
    }
}
