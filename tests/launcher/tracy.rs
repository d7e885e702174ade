//! The Tracy switch, against the real client and, where it is installed, the real capture tool.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use crate::support::*;

/// The handshake's version number for Tracy 0.13.1.
pub const PROTOCOL: u32 = 76;

/// The local address, in the kernel's hexadecimal, of each of the process's network sockets.
fn sockets(game: &mut Running) -> Vec<String> {
    let files = fs::read_dir(format!("/proc/{}/fd", game.child().id())).unwrap().flatten();
    let open: Vec<_> = files.filter_map(|file| fs::read_link(file.path()).ok()).collect();
    let tables = ["tcp", "tcp6", "udp", "udp6"]
        .map(|table| fs::read_to_string(format!("/proc/net/{table}")));
    let rows = tables.iter().flatten().flat_map(|table| table.lines().skip(1));
    let rows = rows.map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| open.contains(&format!("socket:[{}]", row[9]).into()))
        .map(|row| row[1].into())
        .collect()
}

/// Starts a game that waits for a viewer, and returns once it listens.
fn start_waiting(folder: &Folder, options: &str) -> (Running, u16) {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    let mut command =
        folder.tactus(&format!("run barrels --headless --tracy --tracy-wait {options}"));
    let mut game = Running::start(command.env("TRACY_PORT", port.to_string()));
    until("Tracy starts", || {
        game.thread_names().iter().any(|name| name.starts_with("Tracy")).then_some(())
    });
    let listening =
        until("Tracy listens", || Some(sockets(&mut game)).filter(|found| !found.is_empty()));
    assert_eq!(listening, [format!("0100007F:{port:04X}")], "it must be on loopback only");
    assert!(!game.thread_names().contains(&"coordinator".into()), "start-up is held");
    (game, port)
}

#[test]
fn when_off_there_is_no_thread_and_no_socket() {
    let folder = Folder::new();
    let mut game =
        Running::start(&mut folder.tactus("run barrels --headless --gpu none")).started();
    assert!(game.thread_names().iter().all(|name| !name.starts_with("Tracy")));
    assert_eq!(sockets(&mut game), [""; 0]);
}

#[test]
fn a_viewer_on_loopback_gets_a_welcome_and_data() {
    let folder = Folder::new();
    let (game, port) = start_waiting(&folder, "--gpu none --frames 120");
    let mut viewer = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    viewer.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    let mut received = vec![0; 10_000];
    viewer.read_exact(&mut received).unwrap();
    assert_eq!(received[0], 1, "the handshake's answer is a welcome");
    drop(viewer);
    assert!(game.end().ok().stderr.contains("0.13.1"));
}

#[test]
fn a_port_that_cannot_be_used_is_an_error() {
    let folder = Folder::new();
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    for port in [taken.local_addr().unwrap().port().to_string(), "eighty".into()] {
        let mut game = folder.tactus("run barrels --headless --tracy --frames 1");
        Ended::of(game.env("TRACY_PORT", &port)).fails(1, &[&port]);
    }
}

#[test]
fn a_real_capture_has_zones_on_every_kind_of_thread() {
    let folder = Folder::new();
    // These are in no package registry, so they are never required.
    if !is_on_path("tracy-capture") || !is_on_path("tracy-csvexport") || !folder.can_draw() {
        return eprintln!("skipped: this needs tracy-capture and tracy-csvexport");
    }
    let (game, port) =
        start_waiting(&folder, "--frames 200 --workers 1 --report r.json --tracy-preset deep");
    let capture = format!("-a 127.0.0.1 -p {port} -f -o game.tracy");
    let capture = Running::start(&mut folder.command("tracy-capture", &capture));
    game.end().ok();
    capture.end().ok();

    let csv = Ended::of(&mut folder.command("tracy-csvexport", "-u game.tracy")).ok().stdout;
    let passes = Ended::of(&mut folder.command("tracy-csvexport", "-g game.tracy")).ok().stdout;
    assert!(passes.contains("\nshadow pass,") && passes.contains("\nmain pass,"), "{passes}");
    let column = csv.lines().next().unwrap().split(',').position(|name| name == "thread").unwrap();
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    for row in csv.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>()) {
        zones.entry(row[0]).or_default().push(row[column]);
    }
    assert_eq!((zones["frame"].len(), zones["physics"].len()), (200, 200), "zones were lost");
    let own = BTreeSet::from(
        ["frame", "write file", "play sound", "draw frame"].map(|zone| zones[zone][0]),
    );
    assert_eq!(own.len(), 4, "the coordinator and each device have a thread");
    assert!(
        zones["share of graph"].iter().any(|thread| !own.contains(thread)),
        "a worker ran systems"
    );
}
