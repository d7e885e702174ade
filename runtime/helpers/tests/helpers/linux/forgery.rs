//! A helper that has gone wrong sends nonsense, or tampers with what it has delivered.
#![allow(unsafe_code)]

use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;

use rustix::fs::{self, FileType, MemfdFlags, SealFlags};
use rustix::mm::{MapFlags, ProtFlags, mmap};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use serde::{Deserialize, Serialize};
use tactus_helpers::{BufferMut, Bytes, Cause, Function, Functions};

use crate::support::{DOUBLE, Game, failure, settings, tests};

tests![
    a_forged_reply_is_accepted_if_it_is_sound,
    a_bad_reply_costs_its_helper,
    a_reply_of_the_wrong_shape_is_an_error,
    no_damage_to_a_reply_harms_the_game,
    a_helper_cannot_change_a_result_it_has_delivered,
];

/// A packet to send in place of the reply.
#[derive(Serialize, Deserialize)]
struct Forgery {
    packet: Vec<u8>,
    /// The size of each block to attach, and whether to seal it.
    blocks: Vec<(u64, bool)>,
}

const FORGE: Function<Forgery, Bytes> = Function::new("forge");

/// Done, in no time, with a value of two bytes that says "block 0"; and one block of 100 bytes.
const SOUND: [u8; 10] = [1, 0, 0, 0, 1, 2, 1, 0, 1, 100];

static DELIVERED: OnceLock<Bytes> = OnceLock::new();

pub fn descriptors(kind: FileType) -> impl Iterator<Item = BorrowedFd<'static>> {
    // SAFETY: those that are not open only give errors, and a helper closes none meanwhile.
    let all = (3..64).map(|number| unsafe { BorrowedFd::borrow_raw(number) });
    all.filter(move |fd| {
        fs::fstat(fd).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode) == kind)
    })
}

pub fn register(functions: &mut Functions) {
    functions.add("forge", |forgery: Forgery| -> Bytes {
        let make = |&(len, is_sealed)| {
            let block = fs::memfd_create("forged", MemfdFlags::ALLOW_SEALING).unwrap();
            fs::ftruncate(&block, len).unwrap();
            let seals = SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW;
            fs::fcntl_add_seals(&block, if is_sealed { seals } else { SealFlags::GROW }).unwrap();
            block
        };
        let blocks: Vec<_> = forgery.blocks.iter().map(make).collect();
        let blocks: Vec<_> = blocks.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); 1024];
        let mut control = SendAncillaryBuffer::new(&mut space);
        assert!(control.push(SendAncillaryMessage::ScmRights(&blocks)));
        let link = descriptors(FileType::Socket).next().unwrap();
        sendmsg(link, &[IoSlice::new(&forgery.packet)], &mut control, SendFlags::empty()).unwrap();
        std::process::exit(0)
    });
    functions.add("deliver", |()| {
        let mut bytes = BufferMut::zeroed(1 << 20);
        bytes.fill(1);
        DELIVERED.get_or_init(|| bytes.freeze()).clone()
    });
    functions.add("tamper", |()| {
        // Not the gate, which helpers do write to.
        let is_result = |fd: &_| fs::fstat(fd).is_ok_and(|file| file.st_size == 1 << 20);
        let blocks = descriptors(FileType::RegularFile).filter(is_result);
        let tamper = |block| {
            let (access, anywhere) = (ProtFlags::WRITE, std::ptr::null_mut());
            // SAFETY: the OS chooses the address, which is never used.
            let mapped = unsafe { mmap(anywhere, 4096, access, MapFlags::SHARED, block, 0) };
            let written = rustix::io::pwrite(block, &[2], 0);
            mapped.is_ok() || written.is_ok() || fs::ftruncate(block, 0).is_ok()
        };
        blocks.map(tamper).collect::<Vec<bool>>()
    });
}

/// One try is all that a fault gets. A forger exits, which may cost the next job a try too.
fn forge(packet: &[u8], blocks: &[(u64, bool)]) -> Result<Bytes, tactus_helpers::HelperError> {
    let mut settings = settings(0);
    settings.limits.faults = 1;
    let game = Game::start(settings);
    let result = game.ask(FORGE, Forgery { packet: packet.into(), blocks: blocks.into() });
    crate::support::until("the forger is replaced", || game.restarts() == 1);
    assert_eq!(game.ask(DOUBLE, 4).unwrap(), 8);
    result
}

fn a_forged_reply_is_accepted_if_it_is_sound() {
    assert_eq!(*forge(&SOUND, &[(100, true)]).unwrap(), [0; 100]);
}

fn a_bad_reply_costs_its_helper() {
    let cases: [(&[u8], &[_]); 7] = [
        (&SOUND, &[(100, false)]),
        (&SOUND, &[(99, true)]),
        (&SOUND, &[]),
        (&SOUND, &[(100, true); 2]),
        (&[0xFF; 20], &[]),
        // A second greeting; and a value that is said to be in a block, with no block.
        (&[0, 1], &[]),
        (&[1, 0, 0, 0, 0, 0], &[]),
    ];
    for (packet, blocks) in cases {
        let (_, cause) = failure(forge(packet, blocks));
        assert!(matches!(cause, Cause::BadReply(_)), "{packet:?} with {blocks:?}: {cause}");
    }
    assert!(matches!(failure(forge(&[1; 20_000], &[])).1, Cause::Transfer(_)));
    assert!(matches!(failure(forge(&SOUND, &[(100, true); 100])).1, Cause::Transfer(_)));
}

fn a_reply_of_the_wrong_shape_is_an_error() {
    let no_such_block = [1, 0, 0, 0, 1, 2, 1, 9, 0];
    let endless_bytes = [1, 0, 0, 0, 1, 6, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F, 0];
    for packet in [&no_such_block[..], &endless_bytes] {
        assert!(matches!(failure(forge(packet, &[])).1, Cause::Transfer(_)), "{packet:?}");
    }
}

fn no_damage_to_a_reply_harms_the_game() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..30 {
        let mut packet = SOUND.to_vec();
        let at = random.usize(..packet.len());
        let huge = [0xFF; 9].into_iter().chain([1]).collect();
        packet.splice(at..=at, if random.bool() { vec![random.u8(..4)] } else { huge });
        if let Ok(bytes) = forge(&packet, &[(100, true)]) {
            assert!(bytes.iter().all(|&byte| byte == 0), "{packet:?}");
        }
    }
}

fn a_helper_cannot_change_a_result_it_has_delivered() {
    let game = Game::start(settings(0));
    let result: Bytes = game.ask(Function::new("deliver"), ()).unwrap();
    let successes: Vec<bool> = game.ask(Function::new("tamper"), ()).unwrap();
    assert_eq!(successes, [false]);
    assert!(result.iter().all(|&byte| byte == 1));
}
