//! A private PulseAudio server, and a recording of what it plays.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

/// Dropping it kills the server, which to a game is an unplugged device.
pub struct SoundServer {
    processes: [Running; 2],
    recording: PathBuf,
}

impl SoundServer {
    pub fn is_available() -> bool {
        ["pulseaudio", "parec"].into_iter().all(|tool| available(tool, is_on_path(tool)))
    }

    /// Makes the server the default ALSA device of the folder's programs, whether or not it runs.
    pub fn configure(folder: &Folder) -> String {
        let address = format!("unix:{}", folder.path("pulse.socket").display());
        folder.write("alsa.conf", format!("pcm.!default {{ type pulse server \"{address}\" }}"));
        address
    }

    pub fn start(folder: &Folder) -> Option<Self> {
        if !Self::is_available() {
            return None;
        }
        let address = Self::configure(folder);
        let (socket, recording) = (folder.path("pulse.socket"), folder.path("heard.raw"));
        // An earlier server may have left them.
        let _ = (fs::remove_file(&socket), fs::remove_file(&recording));
        let options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm";
        let protocol =
            format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display());
        // A rewind would rewrite sound that the recorder has already been sent.
        let modules = ["-L", "module-null-sink rate=48000 norewinds=1", "-L", &protocol];
        let server = Running::start(
            folder.command("pulseaudio", options).env("HOME", folder.path("")).args(modules),
        );
        until("the sound server listens", || socket.exists().then_some(()));
        let record =
            "-d null.monitor --raw --format=s16le --rate=48000 --latency-msec=50 heard.raw";
        let recorder = Running::start(folder.command("parec", record).args(["-s", &address]));
        Some(Self { processes: [recorder, server], recording })
    }

    /// Makes the server's main thread real-time, if the OS allows. Every period passes through it,
    /// and at its usual priority it can itself cause gaps on a saturated machine.
    pub fn raise(&mut self) -> bool {
        let id = self.processes[1].child().id().to_string();
        let chrt = Command::new("chrt").args(["--rr", "--pid", "5", &id]).output();
        chrt.is_ok_and(|output| output.status.success())
    }

    pub fn heard(&self) -> Vec<[i16; 2]> {
        self.heard_from(0)
    }

    pub fn heard_from(&self, frame: usize) -> Vec<[i16; 2]> {
        let mut bytes = Vec::new();
        if let Ok(mut file) = fs::File::open(&self.recording) {
            file.seek(SeekFrom::Start(4 * frame as u64)).unwrap();
            file.read_to_end(&mut bytes).unwrap();
        }
        let frame =
            |&[a, b, c, d]: &[u8; 4]| [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])];
        bytes.as_chunks().0.iter().map(frame).collect()
    }
}
