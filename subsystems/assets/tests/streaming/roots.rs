use crate::rig::Rig;

#[test]
fn a_file_reaches_all_of_its_root_and_nothing_beyond() {
    let rig = Rig::new();
    let secret = rig.write("../secret", "secret");
    rig.write("shared/paint", "green");
    let include = |from: &str, name: &str| {
        let path = format!("{from}/{}", fastrand::u64(..));
        rig.write(&path, &format!("include {name}"));
        rig.text(&path)
    };
    assert_eq!(include("models", "../shared/paint").unwrap(), "green");
    for name in ["../../secret", "../../root/../secret", secret.to_str().unwrap()] {
        assert!(include("models", name).unwrap_err().contains("not a file inside the asset root"));
    }

    // A file outside the root has only its own folder, however it is named.
    rig.write("../mods/near", "near");
    for mods in ["../mods", rig.folder.path().join("mods").to_str().unwrap()] {
        assert_eq!(include(mods, "near").unwrap(), "near");
        assert!(
            include(mods, "../secret").is_err() && include(mods, "../root/shared/paint").is_err()
        );
    }

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, rig.assets.resolve("models/link")).unwrap();
        assert!(include("models", "link").unwrap_err().contains("link: it leads outside"));
        std::os::unix::fs::symlink("../mods", rig.assets.resolve("linked")).unwrap();
        assert_eq!(include("linked", "near").unwrap(), "near");
    }
}
