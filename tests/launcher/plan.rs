//! The `plan` command.

use serde_json::{Value, json};

use crate::support::*;

impl Folder {
    /// Saves a machine under `laptop`: two fast cores with SMT, and two slow ones.
    pub fn with_laptop(self) -> Self {
        let siblings = ["0-1", "0-1", "2-3", "2-3", "4", "5"];
        for (cpu, capacity) in [1000, 1000, 1024, 1024, 600, 600].into_iter().enumerate() {
            let folder = format!("laptop/sys/devices/system/cpu/cpu{cpu}");
            std::fs::create_dir_all(self.path(&format!("{folder}/topology"))).unwrap();
            self.write(&format!("{folder}/topology/core_cpus_list"), siblings[cpu]);
            self.write(&format!("{folder}/cpu_capacity"), capacity.to_string());
        }
        self
    }
}

/// The `field` of each thread that has `role`.
pub fn of_role(plan: &Value, role: &str, field: &str) -> Value {
    let threads = plan["threads"].as_array().unwrap().iter();
    threads.filter(|thread| thread["role"] == role).map(|thread| thread[field].clone()).collect()
}

#[test]
fn json_gives_a_saved_machines_cores_and_threads() {
    let folder = Folder::new().with_laptop();
    let plan = folder.run("plan --sysroot laptop --platform linux --json").json();
    let cores =
        plan["cores"].as_array().unwrap().iter().map(|core| json!([core["cpus"], core["class"]]));
    assert_eq!(cores.collect::<Value>(), json!([[[0, 1], 1], [[2, 3], 1], [[4], 0], [[5], 0]]));
    assert_eq!(of_role(&plan, "coordinator", "home"), json!([[2, 3]]));
    assert_eq!(of_role(&plan, "worker", "home"), json!([[0, 1], [4], [5]]));
    assert_eq!(of_role(&plan, "io", "home"), json!([[4, 5]]));
    assert!(plan["threads"].as_array().unwrap().iter().all(|thread| thread["pinned"] == false));
    assert_eq!(of_role(&plan, "audio", "priority"), json!(["realtime"]));

    let phone = folder.run("plan --sysroot laptop --platform android --json").json();
    for thread in phone["threads"].as_array().unwrap() {
        assert_eq!(
            (&thread["cpus"], &thread["pinned"]),
            (&json!([0, 1, 2, 3, 4, 5]), &json!(false))
        );
    }
}

#[test]
fn the_map_shows_each_core_with_its_threads_and_gives_reasons() {
    let map = Folder::new().with_laptop().run("plan --sysroot laptop --platform linux").ok().stdout;
    for words in [
        "4 cores, 6 CPUs, 2 speed classes",
        "[2-3: coordinator]",
        "Efficiency cores",
        "[5: w3",
        "worker-2 to 3",
        "as it mostly waits",
        "Frame threads: 4, one for each physical core",
    ] {
        assert!(map.contains(words), "{words}:\n{map}");
    }
}

#[test]
fn a_wrong_machine_or_platform_is_named() {
    let folder = Folder::new();
    folder.run("plan --sysroot nowhere --json").fails(1, &["nowhere", "sys/devices/system/cpu"]);
    folder.run("plan --platform linxu").fails(2, &["linux"]);
}

#[test]
fn a_game_gets_what_the_plan_says_that_the_os_grants() {
    let folder = Folder::new();
    let plan = folder.run("plan --json").json();
    folder.run("run barrels --headless --gpu none --count 0 --frames 1 --report r.json").ok();
    for role in ["coordinator", "worker", "io", "audio"] {
        let promised = of_role(&plan, role, "granted");
        for field in ["cpus", "priority", "refused"] {
            let got = of_role(&folder.json("r.json"), role, field);
            let promised = promised.as_array().unwrap().iter().map(|granted| &granted[field]);
            assert!(promised.zip(got.as_array().unwrap()).all(|(a, b)| a == b), "{role}: {got}");
        }
    }
}
