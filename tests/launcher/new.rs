//! `tactus new`: the folder that it writes. `tests/new_game.rs` plays the game.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// What Cargo makes of a game's manifest: its name, and its dependency on the engine.
fn read(folder: &Folder, game: &str) -> (String, Value) {
    let mut cargo =
        folder.command(env!("CARGO"), "metadata --no-deps --offline --format-version 1");
    let package = &Ended::of(cargo.current_dir(folder.path(game))).json()["packages"][0];
    let engine =
        package["dependencies"].as_array().unwrap().iter().find(|it| it["name"] == "tactus");
    (package["name"].as_str().unwrap().into(), engine.unwrap().clone())
}

#[test]
fn any_folder_gives_a_package_that_cargo_takes_even_inside_a_workspace() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[workspace]\nmembers = []\n");
    for (dir, name) in [
        ("My 'first' game!", "my-first-game"),
        ("a/b/2048", "game-2048"),
        ("match", "match"),
        ("build", "game-build"),
        ("tactus", "game-tactus"),
        ("игра", "game"),
        ("dotted/.", "dotted"),
    ] {
        fs::create_dir_all(folder.path("dotted")).unwrap();
        Ended::of(folder.tactus("new").arg(dir)).ok();
        let (package, engine) = read(&folder, dir);
        assert_eq!(package, name);
        assert_eq!(
            Path::new(engine["path"].as_str().unwrap()),
            checkout().join("subsystems/engine")
        );
        assert_eq!(engine["features"][0], "parallel-physics");
    }
}

#[test]
fn its_files_are_real_and_those_of_the_golf_example_and_the_checkout_agree() {
    let folder = Folder::new();
    folder.run("new game").ok();
    let model = folder.run("inspect game/assets/crate.gltf --json").json();
    assert!(
        model["triangles"] == 12 && model["min"][1] == -0.5 && model["max"][0] == 0.5,
        "{model}"
    );
    assert!(folder.run("inspect game/assets/chime.wav --json").json()["rms"].as_f64() > Some(0.05));
    folder.run("plan --config game/tactus.toml").ok();
    let settings = |path: PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        text.lines().filter(|line| !line.starts_with('#')).collect::<String>()
    };
    let [own, checkouts] =
        [folder.path("game"), checkout()].map(|it| settings(it.join(".cargo/config.toml")));
    assert_eq!(own, checkouts);
    let [own, golfs] = [folder.path("game"), checkout().join("examples/golf")]
        .map(|it| settings(it.join("assets/crate.gltf")));
    assert_eq!(own, golfs);
}

#[test]
fn nothing_is_overwritten_and_a_bad_engine_leaves_nothing() {
    let folder = Folder::new();
    folder.write("README.md", "mine");
    for dir in [".", "README.md", "README.md/game", "gone/.."] {
        folder.run(&format!("new {dir}")).fails(1, &["cannot make a game here"]);
    }
    assert_eq!(fs::read_to_string(folder.path("README.md")).unwrap(), "mine");
    folder.run("new game --engine nowhere").fails(1, &["nowhere", "cannot use this engine"]);
    folder.run("new game --engine .").fails(1, &["not a checkout"]);
    assert!(!folder.path("game").exists() && !folder.path("Cargo.toml").exists());
}

#[cfg(unix)]
#[test]
fn the_engine_is_a_relative_path_a_url_or_where_the_launcher_was_installed_from() {
    let folder = Folder::new();
    let odd = "an \"odd\" engine\\";
    for part in ["subsystems/engine", "runtime/rayon-core"] {
        fs::create_dir_all(folder.path(odd).join(part)).unwrap();
        folder.write(
            &format!("{odd}/{part}/Cargo.toml"),
            "[package]\nname = \"any\"\n[lib]\npath = \"lib.rs\"\n",
        );
    }
    for (game, engine) in
        [("deep/root", odd.into()), ("crate", format!("./{odd}/subsystems/engine/"))]
    {
        Ended::of(folder.tactus(&format!("new {game} --engine")).arg(engine)).ok();
        let expected = folder.path(odd).join("subsystems/engine").canonicalize().unwrap();
        assert_eq!(read(&folder, game).1["path"], expected.to_str().unwrap());
    }

    // Reading a manifest fetches nothing.
    let url = format!("file://{}", folder.path("repository").display());
    folder.run(&format!("new url --engine {url}#v1")).ok();
    assert_eq!(read(&folder, "url").1["source"], format!("git+{url}?rev=v1"));
    folder.run("new short --engine git@example.invalid:me/tactus.git").ok();
    assert_eq!(read(&folder, "short").1["source"], "git+ssh://git@example.invalid/me/tactus.git");

    let installed = folder.path("root/bin/tactus");
    fs::create_dir_all(folder.path("root/bin")).unwrap();
    // By another process, so that no child of this one holds it open for writing.
    Ended::of(folder.command("cp", "").arg(TACTUS).arg(&installed)).ok();
    let package = format!("{} {}", env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    let note = format!("[v1]\n\"{package} (git+{url}?branch=main#0123abc)\" = [\"tactus\"]\n");
    folder.write("root/.crates.toml", note);
    Ended::of(&mut folder.command(installed.to_str().unwrap(), "new from-git")).ok();
    assert_eq!(read(&folder, "from-git").1["source"], format!("git+{url}?rev=0123abc"));
}
