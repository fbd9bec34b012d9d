//! Learns from the runtime which family of MPI this is built for, and where its library is.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(open_mpi)");
    if let Ok(folders) = std::env::var("DEP_COLLSEL_RUNPATH") {
        println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{folders}");
    }
    if std::env::var_os("DEP_COLLSEL_OPEN_MPI").is_some() {
        println!("cargo::rustc-cfg=open_mpi");
    }
}
