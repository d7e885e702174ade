//! Sounds that are decoded as they are read.

use std::path::Path;

use tactus_assets::{AssetError, SoundReader};
use tactus_io::IoThread;
use tactus_jobs::block_on;
use tactus_platform::{Role, ThreadSpec};
use tempfile::NamedTempFile;

use crate::rig::Rig;
use crate::sound_files::*;

fn on_disk(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// The samples of each of two passes. `opened` is called before the first.
fn stream_twice(path: &Path, opened: impl FnOnce()) -> Result<[Vec<f32>; 2], AssetError> {
    let thread = IoThread::start(ThreadSpec::new("io", Role::Io)).unwrap();
    block_on(async {
        let mut passes = [Vec::new(), Vec::new()];
        let mut reader = SoundReader::open(thread.io(), path.into()).await?;
        opened();
        for samples in &mut passes {
            while let Some(piece) = reader.next().await? {
                samples.extend(&piece.samples);
            }
            reader = reader.rewind().await?;
        }
        Ok(passes)
    })
}

#[track_caller]
fn assert_streams_as_it_loads(bytes: &[u8]) {
    let whole = Rig::new().sound(bytes).samples;
    let passes = stream_twice(on_disk(bytes).path(), || {}).unwrap();
    assert!(!whole.is_empty() && passes.iter().all(|pass| *pass == whole));
}

/// More than a reader keeps of a file.
const LARGE: usize = 1 << 20;

#[test]
fn every_format_streams_as_it_loads_even_behind_a_large_picture() {
    let picture = vec![0xAB; LARGE];
    let (wav, mut flac) = (wav(16), flac());
    let id3 = [&b"ID3\x04\0\0\0\x40\0\0"[..], &picture, &mp3(2_000), b"TAG", &mp3(1)[..125]];
    let list = [&wav[..36], b"LIST\0\0\x10\0", &picture, &wav[36..]];
    flac[4] = 0;
    let padded = [&flac[..42], b"\x81\x10\0\0", &picture, &flac[42..]];
    let chain: Vec<_> = (0..400).flat_map(ogg_pages).flatten().collect();
    for file in [id3.concat(), list.concat(), padded.concat(), chain, mp3_with_length(9)] {
        assert_streams_as_it_loads(&file);
    }
}

#[test]
fn other_encoders_files_stream_as_they_load() {
    let Some(folder) = std::env::var_os("TACTUS_REAL_FILES") else {
        return eprintln!("skipped: this needs TACTUS_REAL_FILES");
    };
    for entry in Path::new(&folder).join("sounds").read_dir().unwrap() {
        assert_streams_as_it_loads(&std::fs::read(entry.unwrap().path()).unwrap());
    }
}

#[test]
fn a_file_that_is_cut_short_or_removed_as_it_plays_is_named() {
    let file = on_disk(&mp3_with_length(5_000));
    let fails = |opened: &dyn Fn(), cause| {
        let error = stream_twice(file.path(), opened).unwrap_err().to_string();
        assert!(error.contains(file.path().to_str().unwrap()) && error.contains(cause), "{error}");
    };
    fails(&|| file.as_file().set_len(LARGE as u64).unwrap(), "truncated");
    fails(&|| std::fs::remove_file(&file).unwrap(), "cannot read");
}
