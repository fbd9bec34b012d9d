"""The recipe for Spack 1.0 and later; docs/installing.md shows how to use it."""

from pathlib import Path

from spack.package import (
    EnvironmentModifications,
    depends_on,
    license,
    requires,
    version,
)
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Collsel(MakefilePackage):
    """Faster MPI collectives for unmodified programs, tuned on the machine that runs them."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT OR Apache-2.0")
    version("main", branch="main")

    requires("platform=linux")
    depends_on("c", type="build")
    depends_on("rust@1.88:", type="build")
    depends_on("llvm+clang", type="build")
    depends_on("mpi@3:")

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        env.set("MPICC", self.spec["mpi"].mpicc)
        env.set("LIBCLANG_PATH", self.spec["llvm"].prefix.lib)
        env.set("CARGO_HOME", str(Path(self.stage.path, "cargo")))

    @property
    def build_targets(self) -> list[str]:
        return ["build"]

    @property
    def install_targets(self) -> list[str]:
        return ["install", f"PREFIX={self.prefix}"]
