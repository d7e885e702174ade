//! Answers Ctrl-C and SIGTERM while a game runs.
//!
//! They raise a flag, at which the game stops after its frame. Outside a game they end the process.

#[cfg(unix)]
mod watchdog;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};
use tactus_platform::{Mutex, Thread, ThreadSpec};

use crate::output::Ending;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

pub(crate) struct Interrupts {
    is_raised: Arc<AtomicBool>,
    ending: Ending,
    handlers: Vec<SigId>,
    #[cfg(unix)]
    watchdog: watchdog::Watchdog,
    _playing: Playing,
}

impl Interrupts {
    /// `spec` is for the thread that ends a game which does not stop by itself.
    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has that thread"))]
    pub(crate) fn watch(spec: ThreadSpec) -> io::Result<Self> {
        let (is_raised, ending) = (Arc::<AtomicBool>::default(), Ending::default());
        let handlers = SIGNALS.into_iter().map(|signal| flag::register(signal, is_raised.clone()));
        Ok(Self {
            handlers: handlers.collect::<io::Result<_>>()?,
            _playing: Playing::begin()?,
            #[cfg(unix)]
            watchdog: watchdog::Watchdog::start(spec, ending.clone())?,
            is_raised,
            ending,
        })
    }

    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        self.is_raised.clone()
    }

    /// Where the game keeps what must be saved, whether or not it stops.
    pub(crate) fn ending(&self) -> Ending {
        self.ending.clone()
    }

    /// What to call to have a game that was asked to stop ended without its help, if need be.
    pub(crate) fn alarm(&self) -> impl Fn() + use<> {
        cfg_select! {
            unix => self.watchdog.alarm(),
            _ => || (),
        }
    }

    pub(crate) fn thread(&self) -> Option<&Thread> {
        cfg_select! {
            unix => self.watchdog.thread(),
            _ => None,
        }
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.handlers.drain(..).for_each(|handler| _ = low_level::unregister(handler));
    }
}

/// Counts a game. A signal that has once been handled is otherwise ignored for good.
struct Playing;

/// How many games there are, and a flag that is set while there is none.
static GAMES: Mutex<(usize, Option<Arc<AtomicBool>>)> = Mutex::new((0, None));

impl Playing {
    fn begin() -> io::Result<Self> {
        let (count, is_idle) = &mut *GAMES.lock();
        if is_idle.is_none() {
            let is_idle = is_idle.insert(Arc::default());
            for signal in SIGNALS {
                flag::register_conditional_default(signal, is_idle.clone())?;
            }
        }
        *count += 1;
        // SeqCst, as the handler's load is.
        is_idle.iter().for_each(|is_idle| is_idle.store(false, SeqCst));
        Ok(Self)
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        let (count, is_idle) = &mut *GAMES.lock();
        *count -= 1;
        is_idle.iter().for_each(|is_idle| is_idle.store(*count == 0, SeqCst));
    }
}
