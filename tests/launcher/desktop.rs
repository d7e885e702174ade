//! A private X server.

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
        self.focus(&mut self.command(TACTUS, arguments))
    }

    pub fn focus(&self, launcher: &mut Command) -> Running {
        let game = Running::start(launcher);
        let focus = "search --onlyvisible --name ^(barrels|factory|city|mouse)$ windowfocus --sync";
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
}

/// Asked to stop, so that it removes its socket and its lock file.
impl Drop for Desktop {
    fn drop(&mut self) {
        self.server.signal("TERM");
        let _ = self.server.child().wait();
    }
}
