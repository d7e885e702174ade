//! A wait for a device: the autosave blocks until the disk has finished.
//!
//! The writing is rightly on the I/O thread. But the system waits for its handle, which makes the
//! frame as slow as the disk.

use std::io::{BufWriter, Write as _};
use std::time::Instant;

use tactus::io::{Io, IoError};
use tactus::prelude::*;

use super::crowd::Crowd;
use super::{HEAVY, phase};

/// How the last save went.
#[derive(Default)]
struct Status(String);

/// Writes save slots and flushes each to the disk: as many as take a slow disk's time, so that a
/// fast one shows the fault too. The file has no name, and is gone afterwards.
fn save(io: &Io, crowd: Crowd) -> Handle<u32, IoError> {
    io.writing(std::env::temp_dir(), move || {
        let (file, started, mut slots) = (tempfile::tempfile()?, Instant::now(), 0);
        while started.elapsed() < HEAVY {
            let mut slot = BufWriter::new(&file);
            serde_json::to_writer(&mut slot, &crowd)?;
            slot.flush()?;
            file.sync_data()?;
            slots += 1;
        }
        Ok(slots)
    })
}

impl Status {
    fn set(&mut self, saved: Result<u32, IoError>) {
        self.0 = saved.map_or_else(|why| why.to_string(), |slots| format!("saved {slots} slots"));
    }
}

pub fn faulty(app: App) -> App {
    let autosave = |crowd: Res<Crowd>, io: Res<Io>, time: Res<Time>, mut status: ResMut<Status>| {
        if phase(&time) == 0 {
            // The mistake: `wait`, inside a frame.
            status.set(save(&io, crowd.clone()).wait());
        }
    };
    with_status(app).system("autosave", autosave)
}

pub fn fixed(app: App) -> App {
    let mut saving = None::<Handle<u32, IoError>>;
    let autosave =
        move |crowd: Res<Crowd>, io: Res<Io>, time: Res<Time>, mut status: ResMut<Status>| {
            // The cure: keep the handle, and look at it again in later steps.
            if let Some(done) = saving.take_if(|save| save.is_done()) {
                status.set(done.wait());
            }
            if phase(&time) == 0 && saving.is_none() {
                saving = Some(save(&io, crowd.clone()));
            }
        };
    with_status(app).system("autosave", autosave)
}

fn with_status(app: App) -> App {
    let draw = |mut scene: ResMut<Scene>, status: Res<Status>| {
        scene.text(Anchor::TOP_RIGHT, vec2(-24.0, 24.0), &status.0).size(20.0);
    };
    app.resource(Status::default()).draw("draw status", draw)
}
