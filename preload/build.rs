//! Learns from the runtime which family of MPI this is built for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(open_mpi)");
    if std::env::var_os("DEP_COLLSEL_OPEN_MPI").is_some() {
        println!("cargo::rustc-cfg=open_mpi");
    }
}
