//! Links the unwinder statically: a program may have its own `libgcc_s`, which ours would displace.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
