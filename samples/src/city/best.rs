//! The best time for a seed, kept in a file. It is only shown, so it is not simulated state.

use std::io::ErrorKind;
use std::path::PathBuf;

use tactus::io::{Io, IoError};
use tactus::prelude::*;

use super::Event;

pub struct Best {
    /// The player's, and that of the game when it plays itself.
    records: [Record; 2],
    pub is_autoplay: bool,
    saving: Option<Handle<(), IoError>>,
}

#[derive(Default)]
struct Record {
    seconds: Option<f32>,
    /// `None` if there is nowhere to save, or if saving would replace a file that was not understood.
    file: Option<PathBuf>,
}

impl Record {
    fn load(io: &Io, name: String) -> Self {
        let Some(file) = dirs::data_dir().map(|data| data.join("tactus").join(name)) else {
            return Self::default();
        };
        let seconds = match io.read(&file).wait() {
            Err(IoError::Read { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
            Ok(text) => {
                let seconds = String::from_utf8_lossy(&text)
                    .trim_start_matches('\u{FEFF}')
                    .trim()
                    .parse()
                    .ok();
                let refusal = || format!("{} does not hold a time in seconds", file.display());
                seconds.filter(|&it: &f32| it > 0.0).map(Some).ok_or_else(refusal)
            }
        };
        let kept = seconds.map(|seconds| Self { seconds, file: Some(file) });
        kept.inspect_err(|why| tactus::notice(format_args!("{why}, so no best time is saved")))
            .unwrap_or_default()
    }
}

impl Best {
    pub fn load(content: &Content, seed: u64) -> Self {
        let names = ["best", "autoplay"].map(|whose| format!("city-{whose}-{seed}.txt"));
        let records = names.map(|name| Record::load(content.io(), name));
        Self { records, is_autoplay: false, saving: None }
    }

    pub fn seconds(&self) -> Option<f32> {
        self.records[usize::from(self.is_autoplay)].seconds
    }
}

pub fn keep(mut best: ResMut<Best>, events: Emitted<Event>, io: Res<Io>) {
    let Best { records, is_autoplay, saving } = &mut *best;
    let record = &mut records[usize::from(*is_autoplay)];
    for event in events.iter() {
        if let Event::Won { seconds } = *event
            && record.seconds.is_none_or(|best| seconds < best)
        {
            record.seconds = Some(seconds);
            *saving =
                record.file.as_ref().map(|file| io.write(file, format!("{seconds}\n").into()));
        }
    }
    if let Some(Err(error)) = saving.take_if(|it| it.is_done()).map(Handle::wait) {
        tactus::notice(error);
    }
}
