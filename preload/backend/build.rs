//! Sees to it that the back end depends on no library of which a program may have its own copy.

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(open_mpi)");
    if std::env::var_os("DEP_COLLSEL_OPEN_MPI").is_some() {
        println!("cargo::rustc-cfg=open_mpi");
    }
    // rsmpi's bindings name MPI's libraries, and some linkers record them even if nothing that uses
    // them is kept. So each gets an empty stand-in, and a use that is kept fails the build.
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    let libraries = std::env::var("DEP_COLLSEL_LIBRARIES").unwrap_or_default();
    let is_libc = |name: &str| ["c", "dl", "m", "pthread", "rt", "util"].contains(&name);
    for name in libraries.split_whitespace().filter(|name| !is_libc(name)) {
        std::fs::write(folder.join(format!("lib{name}.so")), "/* empty */\n").expect("a stand-in");
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-arg=-Wl,--no-undefined");
    // In the place of libgcc_s.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
