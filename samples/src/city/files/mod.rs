//! The city's files, which are made in a cache folder at the first start.

mod blocks;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use tactus::io::Io;
use tactus::prelude::*;
use tactus::{Result, jobs};
use tempfile::TempDir;

use super::map;
use crate::export::{self, File};
use crate::synth;

/// Its number changes whenever the files do.
const FOLDER: &str = "tactus/city-1";
const MUSIC: &str = "music.wav";

pub struct Cache(LazyLock<(PathBuf, Option<TempDir>)>);

impl Default for Cache {
    /// The user's cache folder or, for a user who has none, one that lasts as long as the game.
    fn default() -> Self {
        Self(LazyLock::new(|| {
            let own = dirs::cache_dir().map(|cache| cache.join(FOLDER));
            let is_usable = |folder: &PathBuf| {
                fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok()
            };
            match (own.filter(is_usable), TempDir::new) {
                (Some(folder), _) => (folder, None),
                (None, temporary) => {
                    temporary().map_or((FOLDER.into(), None), |it| (it.path().into(), Some(it)))
                }
            }
        }))
    }
}

fn stem(block: IVec2) -> String {
    format!("block-{}-{}", block.x, block.y)
}

impl Cache {
    pub fn block(&self, block: IVec2) -> PathBuf {
        self.0.0.join(stem(block) + ".gltf")
    }

    pub fn music(&self) -> PathBuf {
        self.0.0.join(MUSIC)
    }

    /// Makes whichever files are missing, on every core.
    pub fn fill(&self, content: &Content) -> Result<()> {
        let (folder, io) = (&self.0.0, content.io());
        let present = io
            .reading(folder, {
                let folder = folder.clone();
                move || list(&folder)
            })
            .wait()?;
        let lacks = |name: &str| !present.contains(&OsString::from(name));
        let lacks_block = |&block: &IVec2| {
            ["gltf", "bin", "png"].iter().any(|kind| lacks(&format!("{}.{kind}", stem(block))))
        };
        let missing: Vec<_> = map::blocks().filter(lacks_block).collect();
        if !missing.is_empty() {
            tactus::notice(format_args!("building the city in {}", folder.display()));
        }
        let save = |files: Vec<File>| {
            files
                .into_iter()
                .filter(|file| lacks(&file.0))
                .try_for_each(|file| save(io, folder, file))
        };
        let (music, blocks) = jobs::join(
            || if lacks(MUSIC) { save(vec![export::wav(MUSIC, &synth::tune())?]) } else { Ok(()) },
            || {
                jobs::map(&missing[..], |&block| {
                    let blocks::Block { primitives, texture } = blocks::build(block);
                    save(export::gltf(&stem(block), &primitives, &texture)?)
                })
            },
        );
        blocks.into_iter().fold(music, Result::and)
    }
}

/// A power cut can leave a file empty, which counts as missing.
fn list(folder: &Path) -> io::Result<HashSet<OsString>> {
    fs::create_dir_all(folder)?;
    let files = fs::read_dir(folder)?.flatten();
    Ok(files
        .filter(|it| it.metadata().is_ok_and(|it| it.len() > 0))
        .map(|it| it.file_name())
        .collect())
}

/// Renames each file into place, for another game that starts meanwhile. `Io::write` would also
/// flush it, which takes seconds for the whole city.
fn save(io: &Io, folder: &Path, (name, bytes): File) -> Result<()> {
    let (path, staged) =
        (folder.join(&name), folder.join(format!("{name}.{}", std::process::id())));
    let write = io.writing(path.clone(), move || {
        fs::write(&staged, bytes)
            .and_then(|()| fs::rename(&staged, path))
            .inspect_err(|_| _ = fs::remove_file(&staged))
    });
    Ok(write.wait()?)
}
