//! What to try, for each way of being late.

pub(crate) const SNAPSHOT: &str = "Give the background job a copy or a snapshot, and take its result when it \
    is done. The frame should share no lock with it.";
pub(crate) const ASK_EARLIER: &str = "Ask for it earlier, or for less at once. In a frame, poll a handle \
    with `try_take` and do not `wait` for it or for an asset. Give a `Later` more ticks, or `set_due` \
    a later frame. Only headless runs and replays wait for a `Later`; in live play it slips.";
pub(crate) const POLL_DEVICE: &str = "Keep the handle and poll it with `try_take` in later frames, or `.await` \
    it in a task. A device takes as long as it takes.";
pub(crate) const BUFFER: &str = "Do the work outside the lock, and hand results over through `Emit` or \
    `PerWorker`, which take none.";
pub(crate) const SPLIT: &str = "Split it into a parallel loop, or move it to the Background tier and take its \
    result in a later frame.";
pub(crate) const UNBLOCK: &str = "Leave files to the `Io` thread, and use the locks of `jobs::lock`, whose \
    waits the trace can explain.";
pub(crate) const UNCHAIN: &str = "Break a link: read `Prev<T>` where last step's data will do, use a parallel \
    loop inside the long ones, or run one link per frame.";
pub(crate) const DO_LESS: &str = "The work is already shared among the threads, so do less of it per frame, \
    or move some to the Background tier. `--cores N` says what more cores would give.";
pub(crate) const OTHER_PROGRAMS: &str = "The game is not at fault. Close other programs, or measure on a quiet \
    machine.";
pub(crate) const OWN_THREADS: &str = "The game has more busy threads than cores. Use fewer workers, or look \
    for a driver or library with threads of its own.";
pub(crate) const OWN_JOB: &str = "The game's own work had the core. Make it a Background job with \
    `checkpoint` calls, or give its thread a lower priority or other cores in `tactus.toml`.";
pub(crate) const CHEAPER_STEPS: &str = "Cure the stall before this frame. Cheaper steps would also \
    leave room to catch up.";
pub(crate) const NOT_RUNNING: &str = "The game's code is not at fault. Look for what stopped it: \
    Ctrl-Z, a debugger, or a frozen container.";
pub(crate) const KEEP_LOOP_SHORT: &str = "Keep the code between frames short, and hand long work to \
    a Background job. After a deliberate pause, call `set_period`, and the next frame is on time.";
pub(crate) const RECORD_IT: &str = "Start the recording before the job, or have its thread call \
    `Recorder::adopt_thread`. Poll the handle with `try_take` if the frame can do without it.";
pub(crate) const SMALLER_SAVE: &str = "A save is copied when it changes while it is being written. \
    Keep large state out of it, or update it less often.";
pub(crate) const EVEN_OUT: &str = "A few items or a serial part take most of the time. Split those \
    further, or start them first.";
