//! Tells the build scripts of dependants that this is the stand-in.

fn main() {
    println!("cargo::metadata=stand_in=tactus");
    println!("cargo::rerun-if-changed=build.rs");
}
