//! The Tracy switch, against the real client.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use crate::own_game::{is_the_game, this_test_as_a_game};
use crate::support::*;

/// The handshake's version number for Tracy 0.13.1.
const PROTOCOL: u32 = 76;

pub fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

/// Connects as a viewer would, and reads `bytes` of the answer, which must be a welcome.
pub fn greet(port: u16, bytes: usize) -> io::Result<()> {
    greeting(port, bytes).map(drop)
}

fn greeting(port: u16, bytes: usize) -> io::Result<Vec<u8>> {
    let (mut viewer, mut received) =
        (TcpStream::connect((Ipv4Addr::LOCALHOST, port))?, vec![0; bytes]);
    viewer.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat())?;
    viewer.read_exact(&mut received)?;
    assert_eq!(received[0], 1);
    Ok(received)
}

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
    let port = free_port();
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
    greet(port, 10_000).unwrap();
    assert!(game.end().ok().stderr.contains("0.13.1"));
}

#[test]
fn a_plain_programs_frames_are_marked() {
    /// The handshake's answer and Tracy's `WelcomeMessage`. The number of frames so far follows.
    const WELCOME: usize = 1 + 1170;
    if !is_the_game() {
        let folder = Folder::new();
        let mut program = this_test_as_a_game(|own, flags| folder.command(own, flags));
        Ended::of(program.env("TRACY_PORT", free_port().to_string())).ok();
        return;
    }
    let port = tactus::profiler::start_tracy().unwrap();
    let jobs = tactus::jobs::Jobs::with_workers(0).unwrap();
    (0..25).for_each(|_| jobs.frame(|| jobs.frame(|| ())));
    let received = until("Tracy listens", || greeting(port, WELCOME + 8).ok());
    assert_eq!(received[WELCOME..], 25_u64.to_le_bytes());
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
