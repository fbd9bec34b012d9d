//! Lets the command find the MPI that it was built for, unless `LD_LIBRARY_PATH` offers another, and
//! exports the function by which `tune --for-export` switches UCC's algorithms.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Ok(folders) = std::env::var("DEP_COLLSEL_RUNPATH") {
        println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{folders}");
    }
    let list = std::env::var("OUT_DIR").expect("cargo sets it") + "/exports";
    std::fs::write(&list, "{ ucc_coll_score_update_from_str; };").expect("a file in OUT_DIR");
    println!("cargo::rustc-link-arg-bins=-Wl,--dynamic-list={list}");
}
