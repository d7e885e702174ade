//! Values that last from one run to the next.

mod file;
mod json;

use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_io::IoError;
use tactus_jobs::{Handle, promise};
use tactus_profiler::trace::names::COPY_SAVE;

use self::file::{File, Version};
use crate::{App, Content, Error, Result, Settings};

/// A value that takes no longer than this to copy is copied for each change, and written at once.
const CHEAP_COPY: Duration = Duration::from_micros(200);

/// After a slower copy, the next write waits this many times as long as that took.
const SPACING_PER_COPY: u32 = 1000;

/// Bounds what a crash or a power cut can lose.
const LONGEST_SPACING: Duration = Duration::from_secs(30);

/// A value that is kept in a JSON file in the user's data folder. It dereferences to the value.
///
/// ```no_run
/// use tactus::prelude::*;
///
/// #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
/// struct Progress {
///     jumps: u32,
/// }
///
/// App::new("hop")
///     .save::<Progress>("progress")
///     .system("count", |input: Res<Input>, mut save: ResMut<Save<Progress>>| {
///         if input.pressed(Key::Space) {
///             save.update(|progress| progress.jumps += 1);
///         }
///     })
///     .run()?;
/// # Ok::<(), tactus::Error>(())
/// ```
///
/// The default one has no file, and lasts only as long as the game.
#[derive(Default)]
pub struct Save<T> {
    value: Arc<T>,
    file: Option<Arc<File<T>>>,
    /// How many changes there have been.
    changes: u64,
    /// The time before which no write starts, if the last copy was not cheap.
    next_write: Option<Instant>,
}

impl<T> Deref for Save<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Save<T> {
    /// Changes the value, and has the file thread replace the file, whole or not at all.
    ///
    /// It never waits for the disk. Changes that outrun it are written together, and the last is
    /// written before the game exits.
    ///
    /// The value is copied, in the zone `copy save`, if a write still needs it as it was. Writes
    /// of a value that is slow to copy are up to 30 s apart, which keeps those copies rare. If
    /// `change` panics, such a value's file stays as it was last written.
    #[track_caller]
    pub fn update<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        if let Some(file) = self.file.as_ref().filter(|_| self.next_write.is_some()) {
            file.withdraw();
        }
        let result = change(self.make_mut());
        self.changes += 1;
        if let Some(file) = &self.file {
            file.offer(self.version(), self.next_write);
        }
        result
    }

    /// Has the changes so far written now. The handle is done once they are on the disk.
    #[track_caller]
    pub fn flush(&self) -> Handle<(), IoError> {
        let Some(file) = &self.file else {
            let (promise, handle) = promise("write file");
            promise.fulfil(Ok(()));
            return handle;
        };
        file.flush(self.version())
    }

    /// The file that changes go to. A replay has none.
    pub fn path(&self) -> Option<&Path> {
        Some(self.file.as_ref()?.path())
    }

    /// Why the latest write failed, if it did. That is also said once on standard error.
    pub fn error(&self) -> Option<String> {
        self.file.as_ref()?.error()
    }

    fn version(&self) -> Version<T> {
        Version { changes: self.changes, value: self.value.clone() }
    }

    #[track_caller]
    fn make_mut(&mut self) -> &mut T {
        if Arc::get_mut(&mut self.value).is_none() {
            let (_zone, start) = (tactus_profiler::zone(COPY_SAVE), Instant::now());
            self.value = Arc::new(T::clone(&self.value));
            let took = start.elapsed();
            let spacing = (took * SPACING_PER_COPY).min(LONGEST_SPACING);
            self.next_write = (took > CHEAP_COPY).then(|| start + spacing);
        }
        Arc::get_mut(&mut self.value).expect("only this save hands out references")
    }
}

/// Where a game's saves are.
#[derive(Clone)]
pub(crate) struct Saves {
    folder: Option<PathBuf>,
    /// A replay only shows what was done before.
    is_read_only: bool,
}

impl Saves {
    pub(crate) fn new(title: &str, settings: &Settings, has_player: bool) -> Self {
        let own = dirs::data_dir().map(|data| data.join("tactus").join(file_name(title)));
        // A game that plays itself must not touch the player's progress.
        let apart = |folder: PathBuf| if has_player { folder } else { folder.join("headless") };
        Self {
            folder: settings.saves.clone().or(own).map(apart),
            is_read_only: settings.replay.is_some(),
        }
    }
}

/// Any text as one part of a path.
fn file_name(text: &str) -> String {
    let escape = |letter: char| match letter.is_alphanumeric() || "-_".contains(letter) {
        true => letter.to_string(),
        false => format!("%{:02X}", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}

impl Content {
    /// Reads the save called `name`, and waits for it. With no file, it holds the default.
    ///
    /// A file that cannot be read or understood is an error, and is left as it is.
    pub fn open_save<T: Default + Serialize + DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Save<T>> {
        let name = file_name(name) + ".json";
        let folder = self.saves.folder.as_ref();
        let path =
            folder.ok_or_else(|| Error::file(&name, "this user has no data folder"))?.join(name);
        let (value, unknown) = match self.io().read(&path).wait() {
            Err(IoError::Read { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                Default::default()
            }
            text => json::read(&text?).map_err(|why| {
                Error::file(&path, format!("the save is damaged ({why}); mend it or move it away"))
            })?,
        };
        let file = (!self.saves.is_read_only).then(|| File::new(self.io().clone(), path, unknown));
        Ok(Save { value: Arc::new(value), file, changes: 0, next_write: None })
    }
}

impl App {
    /// Adds the resource [`Save<T>`], [opened](Content::open_save) before the first frame.
    pub fn save<T>(self, name: &'static str) -> Self
    where
        T: Default + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.load(move |content| content.open_save::<T>(name))
    }
}
