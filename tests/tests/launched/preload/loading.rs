//! Loading collsel changes nothing else, however the program reaches its MPI.

use std::process::Command;

use collsel_tests::compile::{build, source};
use collsel_tests::launch::{Finished, Job, skip_unless};

use super::{Bench, is_open_mpi, library, notices, passed, served};

impl Bench {
    /// Builds plugin.c, and gives its path.
    fn plugin(&self, compiler: &str, name: &str, flags: &[&str]) -> String {
        build(
            compiler,
            &[&[&source("plugin.c"), "-O2", "-shared", "-fPIC"], flags].concat(),
            self.path(name),
        );
        self.path(name)
    }

    /// Has `job`s run host.c on `plugins`, alone and under the shim, which must not change a line.
    fn hosts(&self, job: impl Fn() -> Job, plugins: &[&str]) -> Finished {
        let host = self.compile_with("cc", "host.c", &[]);
        // The name is relative, and the host changes its folder before it starts MPI.
        let (shim, profile) = (library(), format!("COLLSEL_PROFILE={}", self.path("profile.yaml")));
        let run = |preload| {
            let env = ["env", "-C", shim.parent().unwrap().to_str().unwrap(), preload, &profile];
            job().ranks(2, &[&env[..], &["COLLSEL_SUMMARY=1", &host], plugins].concat()).succeed()
        };
        let sorted = |finished: &Finished| {
            let mut lines = Vec::from_iter(finished.stdout.lines().map(String::from));
            lines.sort();
            lines
        };
        let finished = run("LD_PRELOAD=./libcollsel_preload.so");
        assert_eq!(sorted(&finished), sorted(&run("LD_PRELOAD=")));
        finished
    }
}

/// The name of Debian's MPI of the other family, if it is installed.
fn other_family() -> Option<&'static str> {
    let other = if is_open_mpi() { "mpich" } else { "openmpi" };
    let is_there = Command::new(format!("mpicc.{other}")).arg("-show").output().is_ok();
    skip_unless(is_there, "only one MPI is installed").map(|()| other)
}

fn warns_once(finished: &Finished) {
    assert!(matches!(notices(finished)[..], [one] if one.contains("no back end")), "{finished:#?}");
}

/// A file in the folder of Debian's libraries.
fn debian(name: &str) -> Option<String> {
    let path = format!("/usr/lib/{}-linux-gnu/{name}", std::env::consts::ARCH);
    skip_unless(std::fs::exists(&path).unwrap(), &format!("there is no {path}")).map(|()| path)
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_shim_and_the_back_end_need_only_libc() {
    for file in [library(), library().with_file_name("libcollsel_backend.so")] {
        let section = stdout_of(Command::new("readelf").arg("-d").arg(file));
        let needed = Vec::from_iter(section.lines().filter(|line| line.contains("(NEEDED)")));
        let parts = ["[libc.", "[ld-", "[libm.", "[libdl.", "[libpthread.", "[librt."];
        let is_libc = |line: &&str| parts.iter().any(|part| line.contains(part));
        assert!(!needed.is_empty() && needed.iter().all(is_libc), "{needed:#?}");
    }
}

#[test]
fn a_plugin_gets_the_mpi_of_its_own_run_path() {
    let bench = Bench::plain();
    let listed = stdout_of(Command::new("ldd").arg(bench.compile("no_collectives.c", &[])));
    let line = listed.lines().find(|line| line.trim().starts_with("libmpi")).unwrap();
    let [soname, _, file, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{line}")
    };
    std::fs::copy(file, bench.path(soname)).unwrap();
    let run_path = format!("-Wl,--disable-new-dtags,-rpath,{}", bench.path(""));
    let plugin = bench.plugin(&collsel_tests::compile::mpicc(), "plugin.so", &[&run_path]);
    let finished = bench.hosts(Job::local, &[&plugin]);
    let [copies, sums] =
        [&bench.path(soname), "ranks 2"].map(|it| finished.stdout.matches(it).count());
    assert_eq!((copies, sums), (2, 4), "{finished:#?}");
    assert_eq!((served(&finished, "allreduce"), served(&finished, "barrier")), (2, 2));
}

#[test]
fn one_plugin_may_have_stubs_and_another_mpi() {
    let bench = Bench::plain();
    let real = bench.plugin(&collsel_tests::compile::mpicc(), "real.so", &[]);
    let stubs = bench.plugin("cc", "stubs.so", &["-DSTUBS"]);
    for plugins in [[&*real, &*stubs], [&*stubs, &*real]] {
        let finished = bench.hosts(Job::local, &plugins);
        let counts = ["ranks 1", "ranks 2"].map(|line| finished.stdout.matches(line).count());
        assert_eq!((counts, served(&finished, "allreduce")), ([4, 4], 2), "{finished:#?}");
    }
}

#[test]
fn programs_of_the_other_family_run_on_their_own_mpi() {
    let Some(other) = other_family() else { return };
    let (bench, job) = (Bench::plain(), || Job::local_under(&format!("mpirun.{other}")));
    let (mpicc, mpifort) = (format!("mpicc.{other}"), format!("mpifort.{other}"));
    warns_once(&bench.hosts(job, &[&bench.plugin(&mpicc, "plugin.so", &[])]));
    for program in [
        bench.compile_with(&mpicc, "large_counts.c", &[]),
        bench.compile_with(&mpifort, "bindings.F90", &["-DUSE_MPI_F08"]),
    ] {
        warns_once(&passed(bench.add(job(), 2, &[], &[&program])));
    }
}

#[test]
fn scalapack_runs_under_either_family() {
    let Some(other) = other_family() else { return };
    let bench = Bench::plain();
    // One factorisation of one size, on a grid of one row.
    let input = "'QR'\n'test'\n'QR.out'\n6\n1\n'QR'\n1\n30\n20\n1\n4\n4\n1\n1\n2\n5.0\n";
    std::fs::write(bench.path("QR.dat"), input).unwrap();
    for family in ["mpich", "openmpi"] {
        let Some(program) = debian(&format!("scalapack/{family}-tests/xdqr")) else { return };
        let wrapper = ["env", "-C", &bench.path(""), "COLLSEL_SUMMARY=1"];
        let finished = bench
            .add(Job::local_under(&format!("mpirun.{family}")), 2, &wrapper, &[&program])
            .succeed();
        assert!(finished.stdout.contains("1 tests completed and passed"), "{finished:#?}");
        match family == other {
            true => warns_once(&finished),
            false => assert!(served(&finished, "bcast") > 0, "{finished:#?}"),
        }
    }
}

#[test]
fn a_serial_program_keeps_its_stubs() {
    let Some(stubs) = debian("libmpiseq_seq.so") else { return };
    let program = Bench::plain();
    let mut command = Command::new(program.compile_with("cc", "serial.c", &[&stubs]));
    let output = command.env("LD_PRELOAD", library()).output().unwrap();
    assert!(
        output.status.success() && output.stdout == b"passed\n" && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_profiler_sees_the_calls_and_collsel_makes_them() {
    let bench = Bench::plain();
    let tool = bench.compile("profiler.c", &["-shared", "-fPIC"]);
    let shim = library().display().to_string();
    for (linked, preload) in [
        (source("profiler.c"), shim.clone()),
        (tool.clone(), shim.clone()),
        ("-O1".into(), format!("{tool}:{shim}")),
        ("-O1".into(), format!("{shim}:{tool}")),
    ] {
        let program = [
            "env",
            &format!("LD_PRELOAD={preload}"),
            &bench.compile("traffic.c", &[&linked]),
            "sums",
            "4",
            "3",
        ];
        let job = Job::local()
            .env("COLLSEL_PROFILE", bench.path("profile.yaml"))
            .env("COLLSEL_SUMMARY", "1");
        let finished = passed(job.ranks(2, &program));
        assert!(
            finished.stderr.contains("profiler: 1 start, 3 sums")
                && served(&finished, "allreduce") == 3,
            "{linked} {preload}: {finished:#?}"
        );
    }
}

#[test]
fn a_program_is_served_under_valgrind() {
    let bench = Bench::plain();
    let program = bench.compile("traffic.c", &[]);
    let command = ["valgrind", "--quiet", "--tool=none", &program, "sums", "4", "3"];
    let finished = bench.add(Job::local(), 2, &["env", "COLLSEL_SUMMARY=1"], &command).succeed();
    assert!(
        served(&finished, "allreduce") >= 3 && finished.stdout.contains("passed"),
        "{finished:#?}"
    );
}

#[test]
fn eztrace_and_collsel_both_work() {
    let family = if is_open_mpi() { "openmpi" } else { "mpich" };
    let Some(_) = debian(&format!("libeztrace-{family}.so")) else { return };
    let bench = Bench::plain();
    let program = bench.compile("traffic.c", &[]);
    let wrapper = ["env", "-C", &bench.path(""), "COLLSEL_SUMMARY=1"];
    let command = ["eztrace", "-t", family, &program, "sums", "4", "3"];
    let finished = bench.add(Job::local(), 2, &wrapper, &command).succeed();
    assert!(
        served(&finished, "allreduce") >= 3 && finished.stdout.contains("passed"),
        "{finished:#?}"
    );
    let events =
        stdout_of(Command::new("otf2-print").arg(bench.path("traffic_trace/eztrace_log.otf2")));
    let entries = events
        .lines()
        .filter(|line| line.starts_with("ENTER") && line.to_lowercase().contains("mpi_allreduce"));
    assert_eq!(entries.count(), 6, "{events}");
}
