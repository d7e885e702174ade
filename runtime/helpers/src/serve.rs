//! The helper's side.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{io, process};

use tactus_jobs::TaskError;
use tactus_platform::Priority;
use tactus_platform::gate::{self, Seat};
use tactus_profiler::Label;

use crate::error::quote;
use crate::payload::{Arrival, Parcel, Sender};
use crate::wire::{Contents, Order, PACKET_BYTES, Packet, Refusal, Reply, VERSION};
use crate::{Functions, os};

/// After a reply, a helper spins for about two wakes before it blocks, so that a run of calls needs
/// none. It does so only at idle priority, where any other thread takes the core from it at once.
const LINGER: Duration = Duration::from_micros(50);

/// This process is the game, and its helpers will get as far as serving. It orders nothing.
static HAS_OFFERED: AtomicBool = AtomicBool::new(false);

/// In a helper, serves `functions` and never returns. In the game, returns at once.
///
/// A helper runs `main` from the top, so call this before anything that is slow or has effects.
/// If a program calls it more than once, its helpers have the functions of the first call.
///
/// | a helper gets | |
/// |---|---|
/// | arguments | The game's, unless [`Settings::arguments`](crate::Settings::arguments) gives others |
/// | environment and working folder | The game's, as they are when the helper starts |
/// | standard input | Empty |
/// | standard output and error | A pipe to the game. What it prints before it serves is dropped. |
/// | process group | Its own, so Ctrl-C and Ctrl-Z reach only the game |
pub fn serve_if_helper(functions: Functions) {
    let Some(link) = os::link_to_game() else { return HAS_OFFERED.store(true, Relaxed) };
    if let Err(error) = settle_and_serve(link, functions) {
        eprintln!("{error}");
    }
    process::exit(os::FAILURE_STATUS);
}

/// Keeps a program that does not serve from starting copies of itself, which would do the same.
pub(crate) fn check_is_game() -> io::Result<()> {
    const MISTAKE: &str = "call `serve_if_helper` in `main` before starting helpers";
    if os::link_to_game().is_some() {
        eprintln!("a helper cannot start helpers: {MISTAKE}");
        process::exit(os::FAILURE_STATUS);
    }
    HAS_OFFERED.load(Relaxed).then_some(()).ok_or_else(|| io::Error::other(MISTAKE))
}

fn settle_and_serve(link: &'static os::Link, functions: Functions) -> io::Result<()> {
    let mut packet = vec![0; PACKET_BYTES];
    Packet::encode(&Reply::Ready { version: VERSION }).send(link)?;
    let (len, files) = link.receive(&mut packet)?;
    let Ok(Order::Settle(terms)) = postcard::from_bytes(&packet[..len]) else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let (gate, seat) = (os::open_gate(files)?, terms.seat);
    let (memory, spec) = (terms.memory, terms.into_spec());
    // On an engine thread, a function has as much stack as it would have in the game.
    let server = tactus_platform::spawn(spec, move |thread| {
        let is_idle = thread.report().priority == Priority::Idle;
        os::cap_memory(memory)?;
        let mut serve = || loop {
            let (len, files) = Seat::while_parked(|| {
                if is_idle { linger(link, &mut packet) } else { link.receive(&mut packet) }
            })?;
            gate::checkpoint();
            answer(&functions, &packet[..len], files)?.send(link)?;
        };
        match &gate {
            Some(gate) => gate.sit(seat, || false, serve),
            None => serve(),
        }
    })?;
    server.join().unwrap_or_else(|_| Err(io::Error::other("the helper panicked")))
}

/// Receives a packet, spinning at first.
fn linger(link: &os::Link, packet: &mut [u8]) -> io::Result<(usize, Vec<os::File>)> {
    let began = Instant::now();
    while began.elapsed() < LINGER {
        match link.try_receive(packet) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::hint::spin_loop(),
            received => return received,
        }
    }
    link.receive(packet)
}

fn answer(functions: &Functions, packet: &[u8], files: Vec<os::File>) -> io::Result<Packet> {
    let Ok(Order::Call { function, input }) = postcard::from_bytes(packet) else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let began = Instant::now();
    let (result, took) = (run(functions, function, &input, files), began.elapsed());
    Ok(match result {
        Ok(parcel) => {
            parcel.into_packet(|output| Packet::encode(&Reply::Done { took, output: Ok(output) }))
        }
        Err(refusal) => Packet::encode(&Reply::Done { took, output: Err(refusal) }),
    })
}

fn run(
    functions: &Functions,
    key: u64,
    input: &Contents<'_>,
    files: Vec<os::File>,
) -> Result<Parcel, Refusal> {
    let function = functions.get(key).ok_or(Refusal::Unregistered)?;
    let call = || function(Arrival::accept(input, files, Sender::Game)?);
    match TaskError::catch(&Label::new("helper function"), call) {
        Ok(Ok(parcel)) => Ok(parcel),
        Ok(Err(error)) if error.kind() == io::ErrorKind::OutOfMemory => Err(Refusal::OutOfMemory),
        Ok(Err(error)) => Err(Refusal::Transfer(quote(&error.to_string()))),
        Err(TaskError::Panicked { message, .. }) => Err(Refusal::Panicked(quote(&message))),
        Err(other) => Err(Refusal::Panicked(other.to_string())),
    }
}
