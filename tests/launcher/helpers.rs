//! The launcher's helper processes, as the OS sees them.

use std::fs;
use std::process::Command;

use crate::support::*;

const CITY: &str = "run city --headless --gpu none --count 100 --report r.json";

impl Running {
    /// The ids of its children that have taken the helpers' name.
    fn helpers(&mut self) -> Vec<String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child().id())).unwrap().flatten();
        let children: String =
            threads.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
        children.split_whitespace().filter(|id| is_helper(id)).map(String::from).collect()
    }
}

fn is_helper(id: &str) -> bool {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    stat.contains("(tactus-helper)") && !stat.contains(") Z ")
}

#[test]
fn city_plays_the_same_while_its_helpers_are_killed() {
    let folder = Folder::new();
    let mut game = Running::start(&mut folder.tactus(CITY)).started();
    for _ in 0..6 {
        let victim = until("a helper runs", || game.helpers().first().cloned());
        Ended::of(Command::new("sh").args(["-c", &format!("kill -9 {victim}")])).ok();
        until("it is gone", || (!is_helper(&victim)).then_some(()));
    }
    game.signal("INT");
    assert!(!game.end().ok().stderr.contains("cannot"));
    let report = folder.json("r.json");
    assert!(report["helper_restarts"].as_u64().unwrap() >= 3 && report["assets"]["failed"] == 0);

    folder.run(&format!("{CITY} --hz 0 --frames {}", report["frames"])).ok();
    assert_eq!(folder.json("r.json")["state_hash"], report["state_hash"]);
    assert_eq!(folder.json("r.json")["helper_restarts"], 0);
}

#[test]
fn helpers_end_with_a_game_that_is_killed() {
    let folder = Folder::new();
    let mut game = Running::start(&mut folder.tactus(CITY));
    let helpers = until("helpers run", || Some(game.helpers()).filter(|all| all.len() >= 2));
    game.signal("KILL");
    until("they end", || (!helpers.iter().any(|id| is_helper(id))).then_some(()));
}

#[test]
fn one_setting_keeps_decoding_in_the_game() {
    let folder = Folder::new();
    folder.write("tactus.toml", "[assets]\nhelpers = false");
    let mut game = Running::start(&mut folder.tactus(CITY)).started();
    assert!(game.helpers().is_empty() && !game.thread_names().contains(&"supervisor".into()));
    game.signal("INT");
    game.end().ok();
    assert!(folder.json("r.json")["assets"]["loaded"].as_u64().unwrap() > 0);
}
