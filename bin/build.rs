//! Lets the command find the MPI that it was built for, unless `LD_LIBRARY_PATH` offers another.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Ok(folders) = std::env::var("DEP_COLLSEL_RUNPATH") {
        println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{folders}");
    }
}
