//! Refuses parallel physics on the real `rayon-core`, which would start a second thread pool.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_parallel = env::var_os("CARGO_FEATURE_PARALLEL").is_some();
    // Set by the stand-in's build script.
    let is_patched = env::var_os("DEP_RAYON_CORE_STAND_IN").is_some();
    if is_parallel && !is_patched {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        let stand_in = checkout.unwrap_or(Path::new("tactus")).join("runtime/rayon-core");
        println!("cargo::error=parallel physics would start rayon's thread pool.");
        println!("cargo::error=Add these lines to the Cargo.toml at your workspace's root:");
        println!("cargo::error=    [patch.crates-io]");
        println!("cargo::error=    rayon-core = {{ path = {stand_in:?} }}");
        println!("cargo::error=If Tactus comes from git, give the same `git` in place of `path`.");
    }
}
