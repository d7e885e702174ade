//! A private X server and a private sound server.

use std::io::{BufRead, BufReader};
use std::process::Command;

use image::RgbImage;

use crate::support::*;

pub struct Desktop {
    pub folder: Folder,
    display: String,
    server: Running,
}

impl Desktop {
    pub fn start() -> Option<Self> {
        if !["Xvfb", "xdotool", "xwd"].into_iter().all(|tool| available(tool, is_on_path(tool))) {
            return None;
        }
        let folder = Folder::new();
        let arguments = "-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset";
        let (mut server, mut number) =
            (Running::start(&mut folder.command("Xvfb", arguments)), String::new());
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Some(Self { folder, display: format!(":{}", number.trim()), server })
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.folder.command(program, arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    /// Starts the launcher, and gives its window the keyboard.
    pub fn play(&self, arguments: &str) -> Running {
        let game = Running::start(&mut self.command(TACTUS, arguments));
        let focus = "search --onlyvisible --name ^(barrels|factory)$ windowfocus --sync";
        until("the window opens", || {
            Ended::of(&mut self.command("xdotool", focus)).code.filter(|&code| code == 0)
        });
        game
    }

    pub fn xdotool(&self, arguments: &str) {
        Ended::of(&mut self.command("xdotool", arguments)).ok();
    }

    /// What the X server shows.
    pub fn screen(&self) -> RgbImage {
        let dump = self.command("xwd", "-root -silent").output().unwrap().stdout;
        let pixels = dump[dump.len() - 1280 * 720 * 4..].as_chunks::<4>().0;
        RgbImage::from_raw(1280, 720, pixels.iter().flat_map(|&[b, g, r, _]| [r, g, b]).collect())
            .unwrap()
    }

    /// Starts PulseAudio as the default ALSA device, and records what it plays in `heard.raw`.
    pub fn listen(&self) -> Option<[Running; 2]> {
        if !["pulseaudio", "parec"].into_iter().all(|tool| available(tool, is_on_path(tool))) {
            return None;
        }
        let socket = self.folder.path("pulse.socket");
        let address = format!("unix:{}", socket.display());
        self.folder
            .write("alsa.conf", format!("pcm.!default {{ type pulse server \"{address}\" }}"));
        let mut server = self
            .folder
            .command("pulseaudio", "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no");
        server.env("HOME", self.folder.path("")).args(["-L", "module-null-sink rate=48000", "-L"]);
        server.arg(format!(
            "module-native-protocol-unix auth-anonymous=1 socket={}",
            socket.display()
        ));
        let server = Running::start(&mut server);
        until("the sound server listens", || socket.exists().then_some(()));
        let record =
            "-d null.monitor --raw --format=s16le --rate=48000 --latency-msec=50 heard.raw";
        Some([Running::start(self.folder.command("parec", record).args(["-s", &address])), server])
    }

    pub fn heard(&self) -> Vec<[i16; 2]> {
        let bytes = std::fs::read(self.folder.path("heard.raw")).unwrap_or_default();
        let frame =
            |&[a, b, c, d]: &[u8; 4]| [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])];
        bytes.as_chunks().0.iter().map(frame).collect()
    }
}

/// Asked to stop, so that it removes its socket and its lock file.
impl Drop for Desktop {
    fn drop(&mut self) {
        self.server.signal("TERM");
        let _ = self.server.child().wait();
    }
}
