//! Notes the chosen MPI's place, libraries and family, and compiles the table of its predefined
//! handles.

const PREDEFINED: &str = "src/pmpi/predefined.c";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(open_mpi)");
    println!("cargo::rerun-if-changed={PREDEFINED}");
    // rsmpi's own build script explains a missing MPI. Like that script, this one does not rerun
    // when `MPICC` changes, so that the two always describe the same library.
    let Ok(mpi) = build_probe_mpi::probe() else { return };
    println!("cargo::metadata=libraries={}", mpi.libs.join(" "));
    // Cargo passes no linker argument on to dependents, so their build scripts get the folders.
    let private = mpi.lib_paths.iter().filter(|it| !it.to_string_lossy().starts_with("/usr/lib"));
    let runpath = std::env::join_paths(private).unwrap_or_default();
    if !runpath.is_empty() {
        println!("cargo::metadata=runpath={}", runpath.display());
    }
    let header = mpi.include_paths.iter().find_map(|dir| std::fs::read(dir.join("mpi.h")).ok());
    if header.is_some_and(|text| String::from_utf8_lossy(&text).contains("#define OPEN_MPI")) {
        println!("cargo::rustc-cfg=open_mpi");
        println!("cargo::metadata=open_mpi=true");
    }
    let mut compiler = cc::Build::new();
    mpi.mpicc.iter().for_each(|wrapper| _ = compiler.compiler(wrapper));
    compiler.includes(&mpi.include_paths).file(PREDEFINED).compile("collsel_predefined");
}
