//! Settings files, and what the OS makes of them in a running game.

use serde_json::{Value, json};

use crate::plan::of_role;
use crate::support::*;

const GAME: &str = "run barrels --headless --gpu none --count 0 --frames 2 --report r.json";

fn workers(plan: &Value) -> usize {
    of_role(plan, "worker", "name").as_array().unwrap().len()
}

#[test]
fn the_file_comes_first_then_its_platform_section_then_flags() {
    let folder = Folder::new();
    let own = std::env::consts::OS;
    folder.write("tactus.toml", "\u{feff}workers = 2\r\npipeline_depth = 3\r\n");
    folder
        .write("other.toml", format!("workers = 2\n[{own}]\nworkers = 3\n[android]\nworkers = 5"));
    for (flags, count) in
        [("", 2), ("--config other.toml", 3), ("--config other.toml --workers 4", 4)]
    {
        folder.run(&format!("{GAME} {flags}")).ok();
        assert_eq!(workers(&folder.json("r.json")), count, "{flags}");
        assert_eq!(workers(&folder.run(&format!("plan --json {flags}")).json()), count, "{flags}");
    }
    assert_eq!(
        workers(&folder.run("plan --json --config other.toml --platform android").json()),
        5
    );
    assert_eq!(folder.run("plan --json").json()["pipeline_depth"], 3);
}

#[test]
fn a_mistake_stops_the_game_with_its_file_and_line() {
    let folder = Folder::new();
    for (text, words) in [
        ("\npipline_depth = 1", ["a.toml:2:", "`pipeline_depth`"]),
        ("pipeline_depth = 4", ["a.toml:1:", "the nearest is 3"]),
        ("[audio]\n\ncores = [8000]", ["a.toml:3:", "CPU 8000"]),
    ] {
        folder.write("a.toml", text);
        folder.run(&format!("{GAME} --config a.toml")).fails(1, &words);
        folder.run("plan --json --config a.toml").fails(1, &words);
    }
    folder.run("plan --config missing.toml").fails(1, &["missing.toml", "cannot read"]);
}

#[test]
fn every_preset_plans_on_every_platform_and_plays_here() {
    let folder = Folder::new().with_laptop();
    let plan = |flags: &str| folder.run(&format!("plan --json --sysroot laptop {flags}")).json();
    for preset in ["battery", "console", "mobile", "server", "desktop"] {
        let path = format!("{}/../presets/{preset}.toml", env!("CARGO_MANIFEST_DIR"));
        folder.write("preset.toml", std::fs::read(path).unwrap());
        for platform in ["linux", "windows", "macos", "android"] {
            let placed = |plan: Value| {
                let threads = plan["threads"].as_array().unwrap().iter();
                let places =
                    threads.map(|it| json!([it["cpus"], it["priority"], it["stack_size"]]));
                (places.collect::<Value>(), plan["spin"].clone(), plan["pipeline_depth"].clone())
            };
            let flags = format!("--platform {platform}");
            let configured = placed(plan(&format!("{flags} --config preset.toml")));
            assert_eq!(
                configured == placed(plan(&flags)),
                preset == "desktop",
                "{preset} on {platform}"
            );
        }
        folder.run(&format!("{GAME} --config preset.toml")).ok();
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use super::*;

    fn last_cpu(folder: &Folder) -> Value {
        folder.run("plan --json").json()["cores"].as_array().unwrap().last().unwrap()["cpus"][0]
            .clone()
    }

    #[test]
    fn a_roles_cores_and_priority_reach_its_thread() {
        let folder = Folder::new();
        let cpu = last_cpu(&folder);
        folder.write("tactus.toml", format!("[io]\ncores = [{cpu}]\npriority = 'idle'"));
        folder.run(GAME).ok();
        let io = |field| of_role(&folder.json("r.json"), "io", field);
        // The writer, the supervisor and the thread for interrupts are placed as the file thread is.
        assert_eq!((io("cpus"), io("priority")), (json!(vec![[cpu]; 4]), json!(vec!["idle"; 4])));
    }

    #[test]
    fn under_taskset_to_one_cpu_the_game_plays_there_alone() {
        let folder = Folder::new();
        let cpu = last_cpu(&folder);
        Ended::of(
            folder.command("taskset", &format!("-c {cpu}")).arg(TACTUS).args(GAME.split(' ')),
        )
        .ok();
        let report = folder.json("r.json");
        assert_eq!(workers(&report), 0);
        assert!(report["threads"].as_array().unwrap().iter().all(|it| it["cpus"] == json!([cpu])));
    }

    #[test]
    fn a_player_is_told_of_refused_priorities_in_one_line_and_the_game_plays() {
        let folder = Folder::new();
        folder.write("tactus.toml", "workers = 3\n[worker]\npriority = 'high'");
        // Another user may not reach the build folder.
        std::fs::copy(TACTUS, folder.path("tactus")).unwrap();
        std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o777)).unwrap();
        let mut game = folder.command("prlimit", &format!("--rtprio=0 --nice=0 ./tactus {GAME}"));
        if std::fs::metadata("/proc/self").unwrap().uid() == 0 {
            game.uid(65534).gid(65534);
        }
        let refusals = Ended::of(&mut game).ok().refusals;
        assert_eq!(refusals.len(), 1, "{refusals:#?}");
        assert!(refusals[0].contains("limits.conf"), "{refusals:#?}");
        let report = folder.json("r.json");
        assert_eq!(of_role(&report, "worker", "priority"), json!(["normal", "normal", "normal"]));
        for (role, wanted) in [("audio", "realtime priority"), ("worker", "high priority")] {
            let refused = of_role(&report, role, "refused")[0].to_string();
            assert!(refused.contains(wanted) && refused.contains("limits.conf"), "{refused}");
        }
    }
}
