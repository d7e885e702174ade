use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tactus::explain::{Analysis, Trace};
use tactus::prelude::*;

use crate::unpaced;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Early {
    level: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Late {
    #[serde(alias = "stage")]
    level: u32,
    volume: f64,
    times: BTreeMap<u32, f32>,
}

impl Default for Late {
    fn default() -> Self {
        Self { level: 0, volume: 0.5, times: [(1, 9.5)].into() }
    }
}

/// A game with no window keeps its saves in a subfolder.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("headless")).unwrap();
    folder
}

fn in_folder(folder: &Path, frames: u64) -> Settings {
    Settings { saves: Some(folder.into()), ..unpaced(frames) }
}

/// Makes `change` at each step, and returns the file.
fn play<T>(folder: &Path, frames: u64, change: fn(&mut T)) -> tactus::Result<Value>
where
    T: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let app = App::new("saver").save::<T>("slot");
    let app = app.system("change", move |mut save: ResMut<Save<T>>| save.update(change));
    app.run_with(in_folder(folder, frames))?;
    Ok(fs::read(folder.join("headless/slot.json"))
        .map_or(Value::Null, |it| serde_json::from_slice(&it).unwrap()))
}

#[test]
fn it_starts_as_the_default_and_the_last_change_reaches_the_next_run() {
    let folder = folder();
    let level_after = |frames| play(folder.path(), frames, |it: &mut Early| it.level += 1).unwrap();
    assert_eq!(level_after(0), Value::Null);
    assert_eq!(level_after(2000), json!({ "level": 2000 }));
    assert_eq!(level_after(1), json!({ "level": 2001 }));
    assert_eq!(fs::read_dir(folder.path().join("headless")).unwrap().count(), 1);
}

static COPIES: AtomicU32 = AtomicU32::new(0);

/// A counter beside 9 MB.
#[derive(Serialize, Deserialize)]
struct Large {
    steps: u32,
    world: String,
}

impl Default for Large {
    fn default() -> Self {
        Self { steps: 0, world: "x".repeat(9 << 20) }
    }
}

impl Clone for Large {
    fn clone(&self) -> Self {
        COPIES.fetch_add(1, Relaxed);
        // As slow as a value of many small parts, on any machine.
        std::thread::sleep(Duration::from_millis(30));
        Self { steps: self.steps, world: self.world.clone() }
    }
}

#[test]
fn a_large_save_that_changes_at_each_step_is_rarely_copied_and_loses_nothing() {
    let folder = folder();
    let file = folder.path().join("headless/slot.json");
    let steps_in =
        |file: &Path| serde_json::from_slice::<Large>(&fs::read(file).unwrap()).unwrap().steps;
    let count = move |mut save: ResMut<Save<Large>>| {
        save.update(|it| it.steps += 1);
        if save.steps == 300 {
            save.flush().wait().unwrap();
            assert_eq!(steps_in(save.path().unwrap()), 300);
        }
    };
    let app = App::new("saver").save::<Large>("slot").system("count", count);
    app.run_with(in_folder(folder.path(), 600)).unwrap();
    assert_eq!(steps_in(&file), 600);
    // One shows that it is slow to copy, and one more may fall in the first write.
    assert!(COPIES.load(Relaxed) <= 2, "{COPIES:?} copies");
}

#[test]
#[cfg_attr(feature = "no-profiler", ignore = "it needs the flight recorder")]
fn explain_names_the_copy_of_a_save() {
    // A trace is of a whole process, so the game gets one of its own.
    const FOLDER: &str = "TACTUS_SAVE_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        let folder = Path::new(&folder);
        let count =
            |mut save: ResMut<Save<Large>>| (0..2).for_each(|_| save.update(|it| it.steps += 1));
        let settings = Settings {
            trace: Some(folder.join("trace")),
            frame_rate: None,
            ..in_folder(folder, 5)
        };
        App::new("saver").save::<Large>("slot").system("count", count).run_with(settings).unwrap();
        return;
    }
    // On a busy machine, the frame may lose more time to other programs than to the copy.
    let names_it = |_| {
        let (folder, mut game) = (folder(), Command::new(env::current_exe().unwrap()));
        game.args(["--exact", "saves::explain_names_the_copy_of_a_save"]);
        assert!(game.env(FOLDER, folder.path()).output().unwrap().status.success());
        let analysis = Analysis::new(&Trace::open(folder.path().join("trace")).unwrap());
        analysis.late_frames().any(|late| late.explanation.contains("`copy save`"))
    };
    assert!((0..5).any(names_it));
}

#[test]
fn a_later_game_adds_fields_and_an_earlier_one_keeps_them() {
    let folder = folder();
    let folder = folder.path();
    fs::write(folder.join("headless/slot.json"), "\u{FEFF}{ \"stage\": 3 }\r\n").unwrap();
    let late = |change| play::<Late>(folder, 1, change).unwrap();
    assert_eq!(late(|_| ()), json!({ "level": 3, "volume": 0.5, "times": { "1": 9.5 } }));
    late(|it| it.times.clear());
    play(folder, 1, |it: &mut Early| it.level += 1).unwrap();
    assert_eq!(late(|_| ()), json!({ "level": 4, "volume": 0.5, "times": {} }));
}

#[test]
fn a_number_comes_back_to_the_bit() {
    let (folder, mut dice) = (folder(), fastrand::Rng::with_seed(1));
    let numbers: Vec<_> = (0..1000).map(|_| dice.f64() * 1e-9).collect();
    let text = serde_json::to_string_pretty(&numbers).unwrap() + "\n";
    fs::write(folder.path().join("headless/slot.json"), &text).unwrap();
    play::<Vec<f64>>(folder.path(), 1, |_| ()).unwrap();
    assert!(fs::read_to_string(folder.path().join("headless/slot.json")).unwrap() == text);
}

#[test]
fn a_damaged_file_is_an_error_and_stays_as_it_is() {
    let folder = folder();
    let file = folder.path().join("headless/slot.json");
    let deep = "[".repeat(100_000);
    for text in ["", "{\"level\": 3", "{\"level\": \"three\"}", "7", "{} {}", "\0\0\0", &deep] {
        fs::write(&file, text).unwrap();
        let message = play::<Late>(folder.path(), 1, |_| ()).unwrap_err().to_string();
        assert!(message.contains("slot.json: the save is damaged"), "{message}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn a_value_that_could_not_be_read_back_is_reported_and_not_written() {
    let folder = folder();
    let good = play::<Late>(folder.path(), 1, |it| it.level = 7).unwrap();
    let spoil = |content: &Content| {
        let mut save = content.open_save::<Late>("slot")?;
        save.update(|it| it.volume = f64::NAN);
        // A read follows every earlier write to its path.
        content.io().read(save.path().unwrap()).wait()?;
        assert!(save.error().unwrap().contains("JSON cannot hold"));
        assert!(save.flush().wait().unwrap_err().to_string().contains("JSON cannot hold"));
        Ok(())
    };
    App::new("saver").load(spoil).run_with(in_folder(folder.path(), 0)).unwrap();
    assert_eq!(play::<Late>(folder.path(), 0, |_| ()).unwrap(), good);
}

#[test]
fn any_name_stays_inside_the_folder() {
    let folder = folder();
    let names = ["../up", "a/b", "a b", "a%20b", ""];
    let write_all = move |content: &Content| {
        names
            .iter()
            .try_for_each(|name| content.open_save::<u32>(name).map(|mut it| it.update(|_| ())))
    };
    App::new("saver").load(write_all).run_with(in_folder(folder.path(), 0)).unwrap();
    assert_eq!(fs::read_dir(folder.path().join("headless")).unwrap().count(), names.len());
}

#[test]
fn a_game_that_plays_itself_leaves_the_players_save_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (players, text) = (folder.path().join("slot.json"), r#"{ "level": 40 }"#);
    fs::write(&players, text).unwrap();
    let own = play(folder.path(), 1, |it: &mut Early| it.level += 1).unwrap();
    assert_eq!((own, &*fs::read_to_string(players).unwrap()), (json!({ "level": 1 }), text));
}
