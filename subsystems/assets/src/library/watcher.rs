//! Tells which assets a changed file belongs to.
//!
//! It watches folders, since most programs save by replacing a file.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tactus_io::Io;
use tactus_platform::Mutex;

use super::record::Record;
use crate::AssetError;

/// Linux tells when a writer is done. Elsewhere each write starts the load again.
const CHANGES: EventKindMask = if cfg!(any(target_os = "linux", target_os = "android")) {
    EventKindMask::ACCESS_CLOSE.union(EventKindMask::MODIFY_NAME)
} else {
    EventKindMask::CREATE.union(EventKindMask::MODIFY_DATA).union(EventKindMask::MODIFY_NAME)
};

/// The assets that use each file, by their addresses. Only the I/O and watching threads lock it.
type Followers = Mutex<HashMap<PathBuf, HashMap<usize, Weak<Record>>>>;

pub(super) struct Watcher {
    /// Only the I/O thread uses it. A call waits for the watching thread, which takes `followers`.
    folders: Mutex<Folders>,
    followers: Arc<Followers>,
}

struct Folders {
    watcher: RecommendedWatcher,
    /// When each was made, since a watch ends with its folder.
    watched: HashMap<PathBuf, Option<std::time::SystemTime>>,
}

impl Watcher {
    /// Starts the watching thread from the I/O thread, whose cores and priority it inherits.
    pub(super) fn start(
        io: &Io,
        reload: impl Fn(Arc<Record>) + Clone + Send + 'static,
    ) -> Result<Arc<Self>, AssetError> {
        let followers = Arc::new(Followers::new(HashMap::new()));
        let (shared, to_io) = (followers.clone(), io.clone());
        let on_change = move |event: notify::Result<Event>| {
            // A file that was moved away is about to be replaced, or else is better kept.
            for file in event.iter().flat_map(|event| &event.paths).filter(|file| file.exists()) {
                let records = shared.lock().get(file).cloned().unwrap_or_default();
                let reload = reload.clone();
                // Not here: it may drop the last hold on the watcher, which joins this thread.
                let reload_all =
                    move || records.values().filter_map(Weak::upgrade).for_each(reload);
                drop(to_io.run("reload assets", reload_all));
            }
        };
        let config = Config::default().with_event_kinds(CHANGES);
        let started = io.run("start watching", move || RecommendedWatcher::new(on_change, config));
        let watcher = started.wait()?.map_err(|why| AssetError::Watch(why.to_string()))?;
        let folders = Mutex::new(Folders { watcher, watched: HashMap::new() });
        Ok(Arc::new(Self { folders, followers }))
    }

    /// Has `record` reloaded when `file`, which need not exist yet, changes. It blocks.
    pub(super) fn follow(&self, file: &Path, record: &Weak<Record>) {
        let named = || {
            let folder = fs::canonicalize(Path::new(".").join(file.parent()?)).ok()?;
            Some(folder.join(file.file_name()?))
        };
        let Some(file) = fs::canonicalize(file).ok().or_else(named) else { return };
        file.parent().into_iter().for_each(|folder| self.folders.lock().watch(folder));

        let is_alive = |record: &Weak<Record>| record.strong_count() > 0;
        let mut followers = self.followers.lock();
        make_room(&mut followers, |records| records.values().any(is_alive));
        let records = followers.entry(file).or_default();
        make_room(records, is_alive);
        records.insert(record.as_ptr().addr(), record.clone());
    }
}

/// Lets go of what is not wanted whenever `map` would grow, which takes constant time on average.
fn make_room<K: Eq + Hash, V>(map: &mut HashMap<K, V>, is_wanted: impl Fn(&V) -> bool) {
    if map.len() == map.capacity() {
        map.retain(|_, value| is_wanted(value));
        map.reserve(map.len());
    }
}

impl Folders {
    fn watch(&mut self, folder: &Path) {
        let made = fs::metadata(folder).and_then(|it| it.created()).ok();
        if self.watched.insert(folder.into(), made) != Some(made) {
            // A folder that cannot be watched still loads.
            let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn making_room_takes_linear_time_and_keeps_only_what_is_wanted() {
        const ENTRIES: usize = 20_000;
        for wanted in [10, ENTRIES / 2, ENTRIES] {
            let (mut map, looks) = (HashMap::new(), Cell::new(0));
            for key in 0..ENTRIES {
                make_room(&mut map, |&older| (looks.update(|n| n + 1), older < wanted).1);
                map.insert(key, key);
            }
            assert!((0..wanted).all(|key| map.contains_key(&key)));
            let (kept, looks) = (map.len(), looks.get());
            assert!(kept <= 8 * wanted && looks <= 8 * ENTRIES, "{kept} kept, {looks} looks");
        }
    }
}
