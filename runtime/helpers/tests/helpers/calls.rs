//! Calls that go well, and those that fail without harming their helper.

use std::sync::Mutex;
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use tactus_helpers::{Buffer, BufferMut, Bytes, Cause, Function, Functions, HelperError};
use tactus_jobs::{TaskError, Tier, all, current_thread_name};

use crate::support::{DOUBLE, Game, PID, failure, finish, settings, tests};

tests![
    a_function_runs_in_another_process,
    closures_and_generic_instances_are_functions,
    a_function_cannot_be_added_twice,
    handles_combine_with_jobs,
    values_of_every_size_cross_both_ways,
    more_buffers_than_fit_in_a_packet_cross,
    a_result_can_be_sent_on,
    a_buffer_serialises_outside_calls_too,
    a_large_input_is_not_serialised_by_its_caller,
    every_background_thread_may_wait_for_a_large_call,
    the_schedulers_functions_are_harmless_in_a_helper,
    a_panic_is_an_error_and_spares_the_helper,
    an_unknown_function_is_an_error,
    a_result_over_the_limit_is_refused,
    an_input_that_cannot_be_serialised_is_an_error,
    a_deeply_nested_result_cannot_overflow_the_games_stack,
    each_run_is_reported_with_its_helper_and_times,
    calls_after_the_helpers_have_stopped_fail,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Cargo {
    text: String,
    bytes: Vec<Bytes>,
    #[serde(with = "tactus_helpers::plain")]
    points: Vec<[f32; 3]>,
}

#[derive(Debug, Deserialize)]
struct Link(Option<Box<Link>>);

/// Written as one type and read as another.
#[derive(Debug, Serialize, Deserialize)]
struct Chain {
    #[serde(skip_deserializing, serialize_with = "write_links")]
    depth: usize,
    #[serde(skip_serializing)]
    first: Option<Box<Link>>,
}

fn write_links<S: Serializer>(depth: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeTuple;
    let mut tags = serializer.serialize_tuple(depth + 1)?;
    (0..=*depth).try_for_each(|link| tags.serialize_element(&(link < *depth)))?;
    tags.end()
}

const ECHO: Function<Cargo, Cargo> = Function::new("echo");
const RAMP: Function<usize, Buffer<f32>> = Function::new("ramp");
const CHAIN: Function<usize, Chain> = Function::new("chain");

pub fn register(functions: &mut Functions) {
    fn add_reverse<T: Serialize + DeserializeOwned + 'static>(functions: &mut Functions) {
        functions.add("reverse", |items: Vec<T>| items.into_iter().rev().collect::<Vec<_>>());
    }
    add_reverse::<u8>(functions);
    add_reverse::<String>(functions);
    let greeting = String::from("hello, ");
    functions.add("greet", move |name: String| format!("{greeting}{name}"));
    functions.add("echo", |cargo: Cargo| cargo);
    functions.add("ramp", |len: usize| {
        let mut ramp = BufferMut::<f32>::zeroed(len);
        ramp.iter_mut().enumerate().for_each(|(index, sample)| *sample += index as f32);
        ramp.freeze()
    });
    functions.add("last", |samples: Buffer<f32>| samples.last().copied());
    functions.add("count", |items: Vec<Spy>| items.len());
    functions.add("chain", |depth: usize| Chain { depth, first: None });
    functions.add::<_, ()>("panic", |()| {
        std::panic::resume_unwind(Box::new("bad\nmod\x1b[2J"));
    });
    functions.add("use the scheduler", |()| {
        tactus_jobs::checkpoint();
        tactus_jobs::report_progress(0.5);
        tactus_jobs::block_on(tactus_jobs::pause());
        (tactus_jobs::is_cancelled(), tactus_jobs::join(|| 1_u8, || 2_u8))
    });
}

fn a_function_runs_in_another_process() {
    let game = Game::start(tactus_helpers::Settings::default());
    let pid = game.call(Tier::Background, PID, ()).wait().unwrap();
    assert_ne!(pid, std::process::id());
    assert_eq!(game.runs().iter().find(|run| run.outcome == Ok(true)).unwrap().pid, pid);
    assert_eq!(game.restarts(), 0);
}

fn closures_and_generic_instances_are_functions() {
    let game = Game::start(settings(0));
    let greet = Function::<String, String>::new("greet");
    assert_eq!(game.ask(greet, "mod".into()).unwrap(), "hello, mod");
    let bytes: Vec<u8> = game.ask(Function::new("reverse"), vec![1_u8, 2]).unwrap();
    let words = vec!["a".to_owned(), "b".to_owned()];
    let words: Vec<String> = game.ask(Function::new("reverse"), words).unwrap();
    assert_eq!((bytes, words.concat()), (vec![2, 1], "ba".into()));
}

fn a_function_cannot_be_added_twice() {
    let twice = std::panic::catch_unwind(|| {
        let mut functions = Functions::new();
        (functions.add("same", |()| 1), functions.add("same", |()| 2))
    });
    assert!(
        twice.unwrap_err().downcast_ref::<String>().unwrap().contains("`same` was added twice")
    );
}

fn handles_combine_with_jobs() {
    let game = Game::start(settings(2));
    let caller = game.caller();
    let sum = game.jobs.spawn(Tier::Normal, "sum", async move {
        let doubles = all((1..=100).map(|number| caller.call(Tier::Background, DOUBLE, number)));
        Ok::<_, HelperError>(doubles.await?.into_iter().sum::<u64>())
    });
    assert_eq!(sum.wait().unwrap(), 10_100);
}

fn noise(len: usize) -> Bytes {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes.into()
}

fn values_of_every_size_cross_both_ways() {
    let game = Game::start(settings(1));
    let around = |edge: usize| edge - 8..edge + 2;
    let sizes = [0, 1, 5 << 20].into_iter().chain(around(4 << 10)).chain(around(64 << 10));
    for (len, tier) in sizes.flat_map(|len| [(len, Tier::Background), (len, Tier::Critical)]) {
        let as_text = Cargo { text: "x".repeat(len), ..Cargo::default() };
        let as_buffer = Cargo { bytes: vec![noise(len)], ..Cargo::default() };
        let as_points = Cargo { points: vec![[1.0, -2.0, 0.5]; len / 12], ..Cargo::default() };
        for cargo in [as_text, as_buffer, as_points] {
            assert!(game.call(tier, ECHO, cargo.clone()).wait().unwrap() == cargo, "{len} bytes");
        }
    }
    assert_eq!(game.restarts(), 0);
}

fn more_buffers_than_fit_in_a_packet_cross() {
    let game = Game::start(settings(0));
    let bytes = (0..100).map(|extra| noise(70_000 + extra)).collect();
    let cargo = Cargo { bytes, ..Cargo::default() };
    assert_eq!(game.ask(ECHO, cargo.clone()).unwrap(), cargo);
}

fn a_result_can_be_sent_on() {
    let game = Game::start(settings(0));
    let ramp = game.ask(RAMP, 1_000_001).unwrap();
    assert!(ramp.iter().enumerate().all(|(index, &sample)| sample == index as f32));
    assert_eq!(game.ask(Function::new("last"), ramp).ok(), Some(Some(1e6_f32)));
}

fn a_buffer_serialises_outside_calls_too() {
    let mut written = BufferMut::<u32>::zeroed(100_000);
    written[99_999] = 7;
    let written = written.freeze();
    let bytes = postcard::to_stdvec(&written).unwrap();
    assert_eq!(postcard::from_bytes::<Buffer<u32>>(&bytes).unwrap(), written);
    assert!(postcard::from_bytes::<Buffer<u32>>(&[3, 0, 0, 0]).is_err());
}

/// Notes the thread that serialises it.
#[derive(Clone, Deserialize)]
struct Spy(u8);

static SPIED: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl Serialize for Spy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SPIED.lock().unwrap().push(current_thread_name());
        self.0.serialize(serializer)
    }
}

fn a_large_input_is_not_serialised_by_its_caller() {
    let game = Game::start(settings(1));
    for tier in [Tier::Background, Tier::Critical] {
        let count = Function::<Vec<Spy>, usize>::new("count");
        let counted = game.jobs.frame(|| game.call(tier, count, vec![Spy(0); 20_000]));
        assert_eq!(counted.wait().unwrap(), 20_000);
        let threads = std::mem::take(&mut *SPIED.lock().unwrap());
        let is_frame_thread = |name: &&String| *name == "coordinator" || name.starts_with("worker");
        assert!((1..=4 << 10).contains(&threads.iter().filter(is_frame_thread).count()));
    }
}

fn every_background_thread_may_wait_for_a_large_call() {
    let game = Game::start(settings(1));
    let wait = |_| {
        let (caller, cargo) =
            (game.caller(), Cargo { text: "x".repeat(100_000), ..Cargo::default() });
        let call = async move { caller.call(Tier::Background, ECHO, cargo).wait() };
        game.jobs.spawn(Tier::Background, "waits", call)
    };
    let waiters: Vec<_> = (0..2 * game.jobs.threads().count()).map(wait).collect();
    waiters.into_iter().for_each(|waiter| assert_eq!(finish(waiter).unwrap().text.len(), 100_000));
}

fn the_schedulers_functions_are_harmless_in_a_helper() {
    let game = Game::start(settings(0));
    assert_eq!(game.ask(Function::new("use the scheduler"), ()).ok(), Some((false, (1_u8, 2_u8))));
}

fn a_panic_is_an_error_and_spares_the_helper() {
    let game = Game::start(settings(0));
    let before = game.ask(PID, ()).unwrap();
    let result = game.ask(Function::<(), ()>::new("panic"), ());
    assert_eq!(failure(result), (1, Cause::Panicked("bad mod [2J".into())));
    assert_eq!(game.ask(PID, ()).unwrap(), before);
}

fn an_unknown_function_is_an_error() {
    let game = Game::start(settings(0));
    let unknown = game.ask(Function::<(), ()>::new("missing"), ());
    assert!(unknown.as_ref().unwrap_err().to_string().starts_with("`missing`"));
    assert_eq!(failure(unknown), (1, Cause::Unregistered));
    let mistyped = game.ask(Function::<u64, i64>::new("double"), 1);
    assert_eq!(failure(mistyped), (1, Cause::Unregistered));
}

fn a_result_over_the_limit_is_refused() {
    let mut settings = settings(0);
    settings.limits.result = 1 << 20;
    let game = Game::start(settings);
    assert_eq!(failure(game.ask(RAMP, (1 << 18) + 1)), (1, Cause::TooLarge(1 << 20)));
    assert_eq!(game.ask(RAMP, 1 << 18).unwrap().len(), 1 << 18);
}

fn an_input_that_cannot_be_serialised_is_an_error() {
    #[derive(Serialize)]
    enum Input {
        #[serde(skip)]
        Unwritable,
    }
    let game = Game::start(settings(1));
    game.ready(2);
    for tier in [Tier::Background, Tier::Critical] {
        let result = game.call(tier, Function::<_, ()>::new("pid"), Input::Unwritable).wait();
        assert!(matches!(failure(result), (1, Cause::Transfer(_))));
        assert_eq!(game.call(tier, DOUBLE, 2).wait().unwrap(), 4);
    }
}

fn a_deeply_nested_result_cannot_overflow_the_games_stack() {
    let game = Game::start(settings(0));
    let shallow = game.ask(CHAIN, 100).unwrap();
    assert_eq!(std::iter::successors(shallow.first.as_ref(), |link| link.0.as_ref()).count(), 100);
    let (_, cause) = failure(game.ask(CHAIN, 2_000_000));
    assert!(cause.to_string().contains("nested too deeply"), "{cause}");
}

fn each_run_is_reported_with_its_helper_and_times() {
    let game = Game::start(settings(0));
    let (pid, began) = (game.ready(1)[0], Instant::now());
    let calls: Vec<_> = (0..20).map(|number| game.call(Tier::Normal, DOUBLE, number)).collect();
    calls.into_iter().for_each(|call| _ = finish(call).unwrap());
    let runs = game.runs();
    assert_eq!(runs.len(), 20);
    assert!(
        runs.iter().all(|run| (run.job, &*run.helper, run.pid) == ("double", "helper-relief", pid))
    );
    let times = runs.iter().flat_map(|run| [run.start, run.end]);
    assert!([began].into_iter().chain(times).chain([Instant::now()]).is_sorted());
}

fn calls_after_the_helpers_have_stopped_fail() {
    let caller = Game::start(settings(1)).caller();
    let result = finish(caller.call(Tier::Normal, DOUBLE, 1));
    assert!(matches!(result, Err(HelperError::Task(TaskError::Abandoned(_)))), "{result:?}");
}
