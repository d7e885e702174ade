//! Trees saved from real machines, where `TACTUS_REAL_FILES` names a folder that has them.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use tactus_platform::{Platform, Topology};

use crate::machines::*;

#[test]
fn real_machines_have_the_cores_and_classes_that_their_makers_list() {
    let Some(folder) = std::env::var_os("TACTUS_REAL_FILES") else {
        return eprintln!("skipped: this needs TACTUS_REAL_FILES");
    };
    for (name, cores, expected_classes, coordinator) in [
        ("intel-hybrid-laptop", 14, "12-19; 0-11", "4-5"),
        ("xeon-2-socket-smt", 16, "0-31", "0,16"),
        ("arm-128-core", 128, "0-127", "0"),
        ("offline-cpu0", 17, "4-20", "4"),
        ("one-core-smt", 1, "0-1", "any"),
        ("pixel-8", 9, "0-3; 4-7; 8", "8"),
        ("galaxy-s9-us", 8, "0-3; 4-7", "4"),
    ] {
        let (archive, tree) =
            (Path::new(&folder).join(format!("machines/{name}.tar.gz")), Tree::empty());
        let unpacked =
            Command::new("tar").arg("xzf").arg(archive).arg("-C").arg(tree.0.path()).status();
        assert!(unpacked.unwrap().success(), "{name}");
        let machine = Topology::from_sysroot(&tree.0.path().join(name)).unwrap();
        assert_eq!((machine.cores.len(), &*classes(&machine)), (cores, expected_classes), "{name}");
        let plan = default_plan(&machine, Platform::Linux);
        assert_eq!((1 + plan.workers.len(), &*places([&plan.coordinator])), (cores, coordinator));
    }
}
