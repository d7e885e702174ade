//! Asks another process for bytes: a helper, or as the reference a process at the end of a pipe.
//!
//! - Both fill new memory, and the caller gets a buffer of its own, reads each page and frees it.
//! - The pipe is as large as the OS allows, and its buffers ask for huge pages, as a helper's do.
//!   With nothing to return, it carries one byte each way.
//! - The call is an ordinary Background one with default settings, and is waited for.

use std::error::Error;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::process::{self, Command, Stdio};
use std::{env, fs};

use memmap2::{Advice, MmapMut};
use nix::fcntl::{FcntlArg, fcntl};
use serde::{Deserialize, Serialize};
use tactus_helpers::{BufferMut, Bytes, Function, Functions, Helpers, Settings, serve_if_helper};
use tactus_jobs::{Jobs, Tier};

use crate::drivers::Measured;
use crate::timing::{Effort, time};
use crate::trial::Figures;

const PRODUCE: Function<usize, Bytes> = Function::new("produce");
const PIPE_PEER: &str = "--pipe-peer";
const FILLING: u8 = 7;
const PAGE_BYTES: usize = 4 << 10;

/// A virtual machine's host backs memory when it is first used, which takes longer than the rest.
const UNTIMED_EXCHANGES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Exchange {
    pub bytes: usize,
}

/// In the other process of an exchange, this never returns.
pub fn serve_if_peer() {
    let mut functions = Functions::new();
    functions.add(PRODUCE.name(), |len: usize| {
        let mut bytes = BufferMut::zeroed(len);
        bytes.fill(FILLING);
        bytes.freeze()
    });
    serve_if_helper(functions);
    if let [_, flag, bytes] = &env::args().collect::<Vec<_>>()[..]
        && flag == PIPE_PEER
    {
        process::exit(answer_over_pipe(bytes).is_err().into());
    }
}

fn answer_over_pipe(bytes: &str) -> Result<(), Box<dyn Error>> {
    let len = bytes.parse()?;
    // The standard streams would add their buffering.
    let mut requests = fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut replies = fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    while requests.read(&mut [0])? == 1 {
        if len == 0 {
            replies.write_all(&[0])?;
        } else {
            let mut bytes = huge_buffer(len);
            bytes.fill(FILLING);
            replies.write_all(&bytes)?;
        }
    }
    Ok(())
}

fn huge_buffer(len: usize) -> MmapMut {
    let buffer = MmapMut::map_anon(len).expect("there is memory");
    // A kernel with no huge pages has none for the helper either.
    let _ = buffer.advise(Advice::HugePage);
    buffer
}

impl Exchange {
    pub fn with_helper(self, effort: Effort) -> Measured {
        let jobs = Jobs::new()?;
        let helpers = Helpers::start(Settings::default(), jobs.spawner())?;
        self.measure(effort, || {
            self.check(&helpers.call(Tier::Background, PRODUCE, self.bytes).wait()?);
            Ok(())
        })
    }

    pub fn with_pipe(self, effort: Effort) -> Measured {
        let mut peer = Command::new(env::current_exe()?);
        peer.args([PIPE_PEER, &self.bytes.to_string()]);
        let mut peer = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut requests, mut replies) =
            peer.stdin.take().zip(peer.stdout.take()).ok_or("no pipes")?;
        let most = fs::read_to_string("/proc/sys/fs/pipe-max-size")?.trim().parse()?;
        fcntl(&replies, FcntlArg::F_SETPIPE_SZ(most))?;
        let figures = self.measure(effort, || {
            requests.write_all(&[0])?;
            if self.bytes == 0 {
                return Ok(replies.read_exact(&mut [0])?);
            }
            let mut bytes = huge_buffer(self.bytes);
            replies.read_exact(&mut bytes)?;
            self.check(&bytes);
            Ok(())
        });
        drop((requests, replies));
        peer.wait()?;
        figures
    }

    fn measure(
        self,
        effort: Effort,
        mut exchange: impl FnMut() -> Result<(), Box<dyn Error>>,
    ) -> Measured {
        (0..UNTIMED_EXCHANGES).try_for_each(|_| exchange())?;
        let sample = || time(|| exchange().expect("it has worked before"));
        Ok(Figures::of(effort.median_nanos(sample)))
    }

    fn check(self, bytes: &[u8]) {
        let filled = bytes.iter().step_by(PAGE_BYTES).filter(|&&byte| byte == FILLING).count();
        assert_eq!((bytes.len(), filled), (self.bytes, self.bytes.div_ceil(PAGE_BYTES)));
    }
}
