//! The site's module, under both module systems. `scripts/setup --tests` unpacks those.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use collsel_tests::compile::source;
use collsel_tests::launch::{Job, collsel, skip_unless};

use super::{Bench, is_open_mpi, library, notices, passed};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const SYSTEMS: [(&str, &str); 2] =
    [("tclsh", "usr/lib/modulecmd.tcl"), ("lua5.3", "usr/share/lmod/lmod/libexec/lmod")];

/// An installation with the bench's profile.
struct Site(Bench);

impl Site {
    fn new() -> Option<Self> {
        let is_there =
            |(_, file)| Path::new(&format!("{ROOT}/target/module-systems/{file}")).exists();
        skip_unless(SYSTEMS.into_iter().all(is_there), "the module systems are not unpacked")?;
        let (bench, library) = (Bench::plain(), library());
        let built = library.parent().unwrap();
        let installed = Command::new(format!("{ROOT}/scripts/install"))
            .args([&bench.path("prefix"), built.file_name().unwrap().to_str().unwrap()])
            .env("CARGO_TARGET_DIR", built.parent().unwrap())
            .output()
            .unwrap();
        assert!(installed.status.success(), "{installed:?}");
        std::fs::copy(
            bench.path("profile.yaml"),
            bench.path("prefix/share/collsel/profiles/site.yaml"),
        )
        .unwrap();
        Some(Self(bench))
    }

    /// A command that loads the module, and then runs its arguments.
    fn loading(&self, (interpreter, file): (&str, &str)) -> [String; 4] {
        let (modules, home) = (self.0.path("prefix/share/modulefiles"), self.0.path(""));
        let module = format!(
            "HOME={home} MODULEPATH={modules} {interpreter} {ROOT}/target/module-systems/{file}"
        );
        ["sh", "-c", &format!(r#"eval "$({module} sh load collsel)" && exec "$@""#), "sh"]
            .map(String::from)
    }

    fn runs(&self, command: &[&str]) -> Output {
        let [shell, arguments @ ..] = self.loading(SYSTEMS[0]);
        Command::new(shell).args(arguments).args(command).output().unwrap()
    }
}

#[test]
fn programs_without_mpi_are_as_they_were() {
    let Some(site) = Site::new() else { return };
    let script =
        r#"grep -c libcollsel_preload /proc/self/maps > /dev/null && kill -HUP $$; echo survived"#;
    let hung_up = site.runs(&["env", "--default-signal=HUP", "sh", "-c", script]);
    assert_eq!(hung_up.status.signal(), Some(libc::SIGHUP), "{hung_up:?}");

    let sanitized = |flag| site.0.compile_with("cc", "sanitized.c", &["-fsanitize=address", flag]);
    for output in [
        site.runs(&[&sanitized("-O1")]),
        site.runs(&["env", "ASAN_OPTIONS=detect_leaks=0", &sanitized("-O1")]),
        site.runs(&[&sanitized("-DOWN_OPTIONS")]),
        Command::new(collsel()).args(["run", "--", &sanitized("-DOWN_OPTIONS")]).output().unwrap(),
    ] {
        assert!(output.status.success() && output.stdout == b"passed\n", "{output:?}");
    }
}

#[test]
fn remote_ranks_get_the_sites_profile_and_the_users_variables() {
    let Some(site) = Site::new() else { return };
    let (program, trace) = (site.0.compile("traffic.c", &[]), site.0.path("trace.csv"));
    // The user has either way to pass a variable on, or leaves it to MPICH's launcher.
    for (system, option) in SYSTEMS.into_iter().zip([&["-x"][..], &["--mca", "mca_base_env_list"]])
    {
        let Some(job) = Job::on_cluster_under(2, 1, &site.loading(system)) else { return };
        let passing =
            if is_open_mpi() { [option, &["COLLSEL_TRACE"]].concat() } else { Vec::new() };
        // Only the site's profile has this algorithm.
        let command = [&passing[..], &[&program, "sums", "4", "3"]].concat();
        let finished = passed(job.launcher_env("COLLSEL_TRACE", &trace).ranks(2, &command));
        assert!(notices(&finished).is_empty(), "{finished:#?}");
        let traced = site.0.traced(&["collective", "nodes", "algorithm", "calls"]);
        assert!(traced.contains("allreduce 2 recursive_doubling 3"), "{traced:?}");
        std::fs::remove_file(&trace).unwrap();
    }
}

#[test]
fn daemons_keep_the_environment_that_a_scheduler_gives_them() {
    let Some(site) = Site::new() else { return };
    let script = r#"LD_PRELOAD=libm.so.6 ${OMPI_MCA_orte_launch_agent% orted} printenv LD_PRELOAD"#;
    assert_eq!(site.runs(&["sh", "-c", script]).stdout, b"libm.so.6\n");
}

#[test]
fn remote_ranks_of_the_other_family_run_with_one_warning() {
    let Some(site) = Site::new() else { return };
    let other = if is_open_mpi() { "mpich" } else { "openmpi" };
    let (program, mut built) = (site.0.path("other"), Command::new(format!("mpicc.{other}")));
    let built = built.args([&source("traffic.c"), "-o", &program]).output();
    let Some(()) = skip_unless(built.is_ok(), "only one MPI is installed") else { return };
    // The launcher under test comes last, and is dropped.
    let swap =
        ["sh", "-c", &format!(r#"shift && exec mpirun.{other} "$@""#), "sh"].map(String::from);
    let Some(job) = Job::on_cluster_under(2, 1, &[site.loading(SYSTEMS[1]), swap].concat()) else {
        return;
    };
    let finished = passed(job.ranks(2, &[&program, "sums", "4", "1"]));
    assert!(
        matches!(notices(&finished)[..], [one] if one.contains("no back end")),
        "{finished:#?}"
    );
}

#[test]
fn the_command_times_the_library_and_not_the_preload() {
    let Some(site) = Site::new() else { return };
    let loading = site.loading(SYSTEMS[0]);
    let command = [&loading.each_ref().map(String::as_str)[..], &["collsel", "info"]].concat();
    let finished = Job::local().env("COLLSEL_SUMMARY", "1").ranks(2, &command).succeed();
    assert!(
        finished.stdout.contains("site.yaml") && notices(&finished).is_empty(),
        "{finished:#?}"
    );
}
