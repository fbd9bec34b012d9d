//! `collsel diff`, `merge`, `import` and `export`, as a site's scripts use them.

use std::fmt::Write;
use std::fs;

use crate::{Folder, SITE};

/// A tuning folder with a few per cent of noise, in which the library takes `factor` as long at 4 KiB.
fn tuned(folder: &Folder, name: &str, seed: usize, factor: f64) {
    let mut text =
        "collective,nodes,ranks_per_node,bytes,algorithm,time_us,visit,hop_ns\n".to_owned();
    for visit in 0..60 {
        let (bytes, noise) =
            (8 << (3 * (visit % 5)), 1.0 + ((visit * 7 + seed) % 11) as f64 / 100.0);
        // Far cores slow every call, and the two sides see different shares of them.
        let (hop_ns, level) = if visit < 15 + 10 * seed { (400, 3.0 * noise) } else { (50, noise) };
        for (algorithm, time_us) in
            [("native", if bytes == 4096 { 4.0 * factor } else { 4.0 }), ("smp", 2.0)]
        {
            writeln!(text, "bcast,4,2,{bytes},{algorithm},{},{visit},{hop_ns}", level * time_us)
                .unwrap();
        }
    }
    fs::create_dir(folder.0.path().join(name)).unwrap();
    folder.write(&format!("{name}/measurements.csv"), &text);
    folder.write(&format!("{name}/profile.yaml"), SITE);
}

#[test]
fn diff_finds_a_slowdown_and_takes_noise_for_none() {
    let folder = Folder::new();
    for (name, seed, factor) in [("old", 0, 1.0), ("same", 3, 1.0), ("new", 2, 1.5)] {
        tuned(&folder, name, seed, factor);
    }
    let same = folder.run("diff old same --check --format csv");
    assert_eq!((same.status, same.stdout.lines().count()), (0, 1), "{same:?}");
    assert!(same.stderr.contains("0 slower, 0 faster, 10 alike"), "{same:?}");

    let new = folder.run("diff old new --check --format csv -o page.html");
    let [_, row] = Vec::from_iter(new.stdout.lines())[..] else { panic!("{new:?}") };
    assert!(
        new.status == 1 && row.starts_with("bcast,4,2,4096,") && row.contains("library slower"),
        "{new:?}"
    );
    let page = fs::read_to_string(folder.0.path().join("page.html")).unwrap();
    assert_eq!(page.matches("class=\"slower\"").count(), 1);
    let lines = [
        "diff old new",
        "diff new old --check",
        "diff old new -o site.yaml",
        "diff site.yaml old --check",
    ];
    assert_eq!(lines.map(|line| folder.run(line).status), [0, 0, 2, 2]);
}

#[test]
fn diff_says_what_it_does_not_compare() {
    let folder = Folder::new();
    let header = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,device\n";
    let bcast = format!("{header}bcast,4,2,8,native,1,a\n");
    folder.write("bcast.csv", &bcast);
    folder.write("both.csv", &format!("{bcast}scan,4,2,8,native,1,a\n"));
    folder.write("devices.csv", &format!("{bcast}bcast,4,2,8,native,1,b\n"));
    let run = folder.run("diff both.csv bcast.csv --check");
    assert!(run.status == 1 && run.stderr.contains("no time of scan on 4x2"), "{run:?}");
    let run = folder.run("diff bcast.csv devices.csv --check");
    assert!(run.status == 0 && run.stderr.contains("only the last is compared, \"b\""), "{run:?}");
}

#[test]
fn diff_shows_what_a_merge_changed() {
    let folder = Folder::new();
    folder.write("app.yaml", "version: 1\nrules: {allreduce: [{from: 1k, algorithm: native}]}");
    assert_eq!(folder.run("merge site.yaml app.yaml -o all.yaml").status, 0);
    let rows = "\
collective,nodes,ranks_per_node,from_bytes,before,after,what,below_bytes,ratio,ratio_min,ratio_max
allreduce,,,1024,inherit,native,rule,,,,
allreduce,4,2,1024,ring,inherit,rule,,,,
";
    assert_eq!(folder.run("diff site.yaml all.yaml --format csv").stdout, rows);
}

#[test]
fn imported_benchmarks_feed_fit_report_and_diff() {
    let folder = Folder::new();
    for (name, time_us) in [("native", "9.00"), ("chain", "3.00"), ("upgraded", "30.00")] {
        let run = format!(
            "# OSU MPI Broadcast Latency Test v7.3\n# Size  Avg Latency(us)\n8  {time_us}\n"
        );
        folder.write("osu.out", &run);
        let algorithm = name.replace("upgraded", "native");
        let run = folder.run(&format!(
            "import osu.out --algorithm {algorithm} --nodes 4 --ranks-per-node 2 -o {name}.csv"
        ));
        assert!(run.status == 0 && run.stderr.contains("Avg Latency"), "{run:?}");
    }
    assert!(
        folder
            .run("fit native.csv chain.csv -o fitted.yaml --format csv")
            .stdout
            .contains("\nbcast,4,2,0,chain,3.00")
    );
    assert_eq!(folder.run("report native.csv -o report.html").status, 0);
    assert_eq!(folder.run("diff native.csv upgraded.csv --check").status, 1);
    for line in ["import osu.out -o x.csv", "import osu.out --algorithm native --nodes 4 -o x.csv"]
    {
        let run = folder.run(line);
        assert!(run.status == 2 && run.stderr.contains("--ranks-per-node"), "{run:?}");
    }
}

#[test]
fn an_export_of_nothing_is_an_error_that_says_what_to_run() {
    let folder = Folder::new();
    let run = folder.run("export site.yaml --to openmpi -o site.rules");
    assert!(run.status == 2 && run.stderr.contains("run `collsel tune --for-export`"), "{run:?}");
    assert!(!folder.0.path().join("site.rules").exists());
}

#[test]
fn lint_tells_a_repeated_warning_once_and_the_errors_last() {
    let folder = Folder::new();
    let rules = String::from_iter((1..9).map(|size| format!("{size} 5 0 0\n")));
    folder.write("site.rules", &format!("1\n11 1\n1 9\n0 99 0 0\n{rules}"));
    let text = folder.run("lint site.rules").stdout;
    let [warning, error] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
    assert!(
        warning.ends_with("(also on lines 6, 7, 8, 9, 10 and 2 more)")
            && error.contains(":4: error"),
        "{text}"
    );
}
