//! The city's files, which are made in a cache folder at the first start.

mod blocks;
mod facades;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tactus::io::{Io, IoError};
use tactus::prelude::*;
use tactus::{Error, Result, jobs};
use tempfile::TempDir;

use super::map;
use crate::export::{self, File};
use crate::synth;

/// Its number changes whenever older files would be wrong.
const FOLDER: &str = "tactus/city-1";
const MUSIC: &str = "music.wav";

pub struct Cache {
    folder: PathBuf,
    /// For a user with no cache folder, one that lasts as long as the game.
    _temporary: Option<TempDir>,
}

fn stem(block: IVec2) -> String {
    format!("block-{}-{}", block.x, block.y)
}

impl Cache {
    /// Finds the folder, and makes whichever files are missing, on every core.
    pub fn open(io: &Io) -> Result<Self> {
        let is_usable = |folder: &PathBuf| {
            fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok()
        };
        let cache = match dirs::cache_dir().map(|cache| cache.join(FOLDER)).filter(is_usable) {
            Some(folder) => Self { folder, _temporary: None },
            None => {
                let made = TempDir::new().map_err(|why| Error::file(env::temp_dir(), why))?;
                Self { folder: made.path().into(), _temporary: Some(made) }
            }
        };
        cache.fill(io).map(|()| cache)
    }

    pub fn block(&self, block: IVec2) -> PathBuf {
        self.folder.join(stem(block) + ".gltf")
    }

    pub fn music(&self) -> PathBuf {
        self.folder.join(MUSIC)
    }

    fn fill(&self, io: &Io) -> Result<()> {
        let folder = &self.folder;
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
        let save = |files: Vec<File>| -> Result<_> {
            let files = files.into_iter().filter(|file| lacks(&file.0));
            Ok(Vec::from_iter(files.map(|file| save(io, folder, file))))
        };
        let (music, blocks) = jobs::join(
            || lacks(MUSIC).then(|| save(vec![export::wav(MUSIC, &synth::tune())?])),
            || {
                let streets = blocks::streets();
                jobs::map(&missing[..], |&block| {
                    let blocks::Block { primitives, texture } = blocks::build(block, &streets);
                    save(export::gltf(&stem(block), &primitives, &texture)?)
                })
            },
        );
        for writes in blocks.into_iter().chain(music) {
            writes?.into_iter().try_for_each(Handle::wait)?;
        }
        Ok(())
    }
}

/// A power cut can leave a file empty, which counts as missing.
fn list(folder: &Path) -> io::Result<HashSet<OsString>> {
    let files = fs::read_dir(folder)?.flatten();
    Ok(files
        .filter(|it| it.metadata().is_ok_and(|it| it.len() > 0))
        .map(|it| it.file_name())
        .collect())
}

/// Renames each file into place, for another game that starts meanwhile. `Io::write` would also
/// flush it, which takes seconds for the whole city.
fn save(io: &Io, folder: &Path, (name, bytes): File) -> Handle<(), IoError> {
    let (path, staged) =
        (folder.join(&name), folder.join(format!("{name}.{}", std::process::id())));
    io.writing(path.clone(), move || {
        fs::write(&staged, bytes)
            .and_then(|()| fs::rename(&staged, path))
            .inspect_err(|_| _ = fs::remove_file(&staged))
    })
}
