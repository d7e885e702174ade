//! The file thread, on real files.

use std::fs;
use std::io::Write;

use tactus_io::{IoThread, LARGEST_FILE, StagedFile};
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
