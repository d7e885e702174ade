//! The file thread, on real files.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use tactus_io::{Batch, IoThread, LARGEST_FILE, StagedFile};
use tactus_platform::{Role, ThreadSpec};

fn start() -> (IoThread, tempfile::TempDir) {
    (IoThread::start(ThreadSpec::new("io", Role::Io)).unwrap(), tempfile::tempdir().unwrap())
}

#[test]
fn a_read_sees_the_write_before_it() {
    let (thread, folder) = start();
    let path = folder.path().join("new folder/save");
    let written = thread.io().write(&path, b"level 2".to_vec());
    assert_eq!(thread.io().read(&path).wait().unwrap(), b"level 2");
    written.wait().unwrap();
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let (thread, folder) = start();
    let huge = folder.path().join("huge");
    fs::File::create(&huge).unwrap().set_len(LARGEST_FILE + 1).unwrap();
    let missing = folder.path().join("missing");
    for (path, cause) in [(&*missing, "os error 2"), (folder.path(), "folder"), (&huge, "1 GiB")] {
        let message = thread.io().read(path).wait().unwrap_err().to_string();
        assert!(message.contains(path.to_str().unwrap()) && message.contains(cause), "{message}");
    }
    let message = thread.io().write(huge.join("below"), vec![]).wait().unwrap_err().to_string();
    assert!(message.starts_with("cannot write") && message.contains("below"), "{message}");
}

#[test]
fn an_unfinished_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    fs::write(&path, "old").unwrap();
    StagedFile::create(&path).unwrap().file().write_all(b"half of the n").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_and_special_files_are_not_replaced() {
    let (thread, folder) = start();
    let [target, link, socket] = ["target", "link", "socket"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    thread.io().write(&link, b"new".to_vec()).wait().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&target).unwrap(), b"new");

    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert!(thread.io().write(&socket, vec![1]).wait().is_err());
    let message = thread.io().read(&socket).wait().unwrap_err().to_string();
    assert!(message.contains("not a regular file"), "{message}");
}

#[test]
fn a_range_is_cut_at_the_end_of_a_file_of_any_size() {
    let (thread, folder) = start();
    let (path, mut rng) = (folder.path().join("file"), fastrand::Rng::with_seed(1));
    let bytes: Vec<_> = (0..600_000).map(|_| rng.u8(..)).collect();
    fs::write(&path, &bytes).unwrap();
    let edges = [0, 1, 256 << 10, (256 << 10) + 1, 512 << 10, 600_000, 600_001, u64::MAX];
    for (start, end) in edges.iter().flat_map(|&start| edges.map(|end| (start, end))) {
        let expected = bytes.get(start as usize..bytes.len().min(end as usize)).unwrap_or(&[]);
        assert!(thread.io().read_range(&path, start..end).wait().unwrap() == expected);
    }
    fs::File::create(&path).unwrap().set_len(5 << 30).unwrap();
    assert_eq!(thread.io().read_range(&path, (5 << 30) - 2..6 << 30).wait().unwrap(), [0, 0]);
}

#[cfg(unix)]
#[test]
fn a_batch_keeps_to_its_folder_and_its_size() {
    let (thread, folder) = start();
    let inner = folder.path().join("inner");
    fs::create_dir(&inner).unwrap();
    fs::write(folder.path().join("secret"), "secret").unwrap();
    fs::write(inner.join("a"), "four").unwrap();
    std::os::unix::fs::symlink("a", inner.join("near")).unwrap();
    std::os::unix::fs::symlink("../secret", inner.join("far")).unwrap();
    let read = |names: &[&str], most_bytes| {
        let paths = names.iter().map(|name| inner.join(name)).collect();
        let read = thread.io().read_batch(Batch { paths, inside: vec![inner.clone()], most_bytes });
        read.wait().map(|(contents, _)| contents.concat()).map_err(|why| why.to_string())
    };
    assert_eq!(read(&["a", "near"], 8).unwrap(), b"fourfour");
    assert_eq!(read(&[], 0).unwrap(), b"");
    assert!(
        read(&["a", "near"], 7).unwrap_err().contains("near: it takes the load past its limit")
    );
    assert!(read(&["a", "far"], 99).unwrap_err().contains("far: it leads outside"));
    assert!(read(&["../secret"], 99).unwrap_err().contains("it leads outside"));
}

/// Runs itself again as the process that saves.
#[test]
fn a_kill_at_any_moment_leaves_a_whole_save() {
    const SIZE: usize = 3 << 20;
    let (thread, folder) = start();
    if let Some(path) = std::env::var_os("SAVE_FOR_EVER") {
        for byte in (0..=u8::MAX).cycle() {
            thread.io().write(&path, vec![byte; SIZE]).wait().unwrap();
            eprint!("+");
        }
    }
    let (path, mut rng) = (folder.path().join("save"), fastrand::Rng::with_seed(2));
    for _ in 0..15 {
        let mut saver = Command::new(std::env::current_exe().unwrap());
        saver.args(["--nocapture", "a_kill_at_any_moment"]).env("SAVE_FOR_EVER", &path);
        saver.env("TMPDIR", folder.path()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut saver = saver.spawn().unwrap();
        saver.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::thread::sleep(Duration::from_micros(rng.u64(..20_000)));
        saver.kill().unwrap();
        saver.wait().unwrap();
        let saved = fs::read(&path).unwrap();
        assert!(saved.len() == SIZE && saved.iter().all(|&byte| byte == saved[0]));
    }
}
