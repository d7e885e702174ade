//! What the OS sees of a running game: its threads, system calls and signals.

use std::fs;

use crate::support::*;

impl Running {
    pub fn thread_names(&mut self) -> Vec<String> {
        let tasks = fs::read_dir(format!("/proc/{}/task", self.child().id())).unwrap();
        let names =
            tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("comm")).ok());
        names.map(|name| name.trim().to_owned()).collect()
    }

    /// Returns once all of the engine's threads have been started.
    pub fn started(mut self) -> Self {
        until("the game starts", || {
            self.thread_names().contains(&"coordinator".into()).then_some(())
        });
        self
    }

    pub fn signal(&mut self, signal: &str) {
        let kill = format!("kill -s {signal} {}", self.child().id());
        Ended::of(std::process::Command::new("sh").args(["-c", &kill])).ok();
    }
}

#[test]
fn an_interrupted_game_exits_cleanly_with_whole_files() {
    for signal in ["INT", "TERM"] {
        let folder = Folder::new();
        let arguments = "run barrels --headless --gpu none --report r.json --audio-out a.wav";
        let mut game = Running::start(&mut folder.tactus(arguments)).started();
        let files = || fs::read_dir(folder.path("")).unwrap().flatten();
        let has_sound = |file: fs::DirEntry| file.metadata().is_ok_and(|file| file.len() > 1000);
        until("sound is written", || files().any(has_sound).then_some(()));
        game.signal(signal);
        game.end().ok();
        assert!(folder.json("r.json")["frames"].as_u64().unwrap() > 0);
        assert!(folder.sound("a.wav").1 > 0.0);
        assert_eq!(files().count(), 2, "a temporary file is left");
    }
}

#[test]
fn quitting_at_any_moment_of_start_up_or_play_is_clean() {
    let mut dice = fastrand::Rng::with_seed(0);
    for sample in ["barrels", "city --count 300"].repeat(5) {
        let folder = Folder::new();
        let record = format!("run {sample} --headless --report r.json --record g.replay");
        let mut game = Running::start(&mut folder.tactus(&record));
        // From here the signal is handled, and the GPU, its pipelines and the models are under way.
        until("start-up begins", || game.thread_names().contains(&"gpu".into()).then_some(()));
        std::thread::sleep(std::time::Duration::from_millis(dice.u64(..25).pow(2)));
        game.signal("INT");
        // On a busy machine a frame can outlast the engine's patience, which leaves no hash.
        let has_hash = !game.end().ok().stderr.contains("did not finish its frame");
        folder
            .run(&format!(
                "run {sample} --headless --gpu none --hz 0 --replay g.replay --report again.json"
            ))
            .ok();
        let field = if has_hash { "state_hash" } else { "frames" };
        assert_eq!(folder.json("r.json")[field], folder.json("again.json")[field]);
    }
}

#[test]
fn no_thread_sleeps_or_yields() {
    if !available("strace", is_on_path("strace")) {
        return;
    }
    let folder = Folder::new();
    let barrels =
        ["barrels --frames 150 --audio-out a.wav", "barrels --frames 600 --hz 0 --workers 5"];
    for options in barrels.into_iter().chain(["city --frames 200 --count 200"]) {
        // Futex waits are traced too, to show that the trace follows the threads.
        let calls = "sched_yield,nanosleep,clock_nanosleep,futex";
        let mut strace = folder.command("strace", &format!("-f -o calls -e trace={calls}"));
        let game = format!("run {options} --headless --gpu none");
        Ended::of(strace.arg(TACTUS).args(game.split(' '))).ok();
        let calls = fs::read_to_string(folder.path("calls")).unwrap();
        assert!(calls.contains("FUTEX_WAIT"));
        assert_eq!(
            calls.lines().find(|call| call.contains("sleep") || call.contains("yield")),
            None
        );
    }
}

#[test]
fn every_thread_is_the_engines_own() {
    let folder = Folder::new();
    let mut game =
        Running::start(&mut folder.tactus("run barrels --headless --gpu none --workers 3"))
            .started();
    // A thread takes its name once it runs, and the file watcher is the last.
    let mut names = until("threads are named", || {
        let count = |names: &[String], name| names.iter().filter(|it| it.starts_with(name)).count();
        Some(game.thread_names()).filter(|it| count(it, "tactus") == 1 && count(it, "notify") == 1)
    });
    names
        .retain(|name| !["background-", "urgent-", "relief"].iter().any(|it| name.starts_with(it)));
    names.sort();
    assert_eq!(
        names,
        [
            "audio",
            "audio-keeper",
            "coordinator",
            "interrupts",
            "io",
            "io",
            "notify-rs inoti",
            "service",
            "supervisor",
            "tactus",
            "worker-1",
            "worker-2",
            "worker-3"
        ]
    );
}
