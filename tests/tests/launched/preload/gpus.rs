//! Nodes with GPUs.

use collsel_tests::launch::{Finished, Job};

use super::{Bench, may_mount, run, served};
use crate::has_progress_hook;

impl Bench {
    /// Runs two ranks, each with a /dev of its own that links to the real devices and has a file for
    /// a GPU.
    fn beside(&self, device: &str, job: Job, program: &[&str]) -> Finished {
        let (real, profile) = (self.path("dev"), self.path("profile.yaml"));
        std::fs::create_dir_all(&real).unwrap();
        let script = r#"mount --rbind /dev "$0" && mount -t tmpfs tmpfs /dev && ln -s "$0"/* /dev &&
            rm -f /dev/dri && mkdir /dev/dri && : > "/dev/$1" && shift && exec "$@""#;
        let wrapper = ["unshare", "--mount", "sh", "-c", script, &real, device];
        let finished = run(job, 2, &wrapper, &["--summary", "--profile", &profile], program);
        assert_eq!(finished.status, 0, "{finished:#?}");
        finished
    }
}

#[test]
fn a_gpu_runtime_on_one_rank_sends_all_calls_to_mpi() {
    let Some(()) = may_mount() else { return };
    let bench = Bench::plain();
    let empty = bench.compile("no_collectives.c", &["-shared", "-fPIC"]);
    let program = bench.compile("late_library.c", &[]);
    for (device, runtime, when, host_buffers, ours, notices) in [
        ("kfd", "libcuda.so.1", "early", "false", 0, 1),
        ("kfd", "libcuda.so.1", "late", "false", 1, 1),
        ("kfd", "libcuda.so.1", "early", "true", 2, 0),
        ("dri/renderD131", "libhsa-runtime64.so.1", "late", "false", 1, 1),
        ("dri/renderD131", "libcudata.so", "early", "false", 2, 0),
    ] {
        let runtime = bench.path(runtime);
        std::fs::copy(&empty, &runtime).unwrap();
        let job = Job::local().env("COLLSEL_HOST_BUFFERS", host_buffers);
        let finished = bench.beside(device, job, &[&program, &runtime, when]);
        let said = finished.stderr.matches("HOST_BUFFERS").count();
        assert_eq!((served(&finished, "allreduce"), said), (ours, notices), "{finished:#?}");
    }
}

#[test]
fn a_rank_has_its_gpus_buffers_copied_until_all_step_aside() {
    let Some(()) = may_mount() else { return };
    let bench = Bench::plain();
    let (mock, runtime) =
        (bench.compile("mock_gpu.c", &["-shared", "-fPIC"]), bench.path("libcudart.so"));
    std::fs::rename(mock, &runtime).unwrap();
    let program = bench.compile("device.c", &["-rdynamic"]);
    let finished = bench.beside("nvidiactl", Job::local(), &[&program, &runtime]);
    // The ranks confer at their 256th call that counts, and a round has two, or three with a hook.
    let rounds = (255 - 130) / if has_progress_hook() { 3 } else { 2 };
    assert_eq!(served(&finished, "alltoallv"), rounds, "{finished:#?}");

    // The mock does notice a touch.
    let trusting = Job::local().env("COLLSEL_HOST_BUFFERS", "true");
    let finished = bench.add(trusting, 2, &[], &[&program, &runtime]).run();
    assert!(finished.stderr.contains("the host touched"), "{finished:#?}");
}
