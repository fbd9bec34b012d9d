//! The report as a browser shows it. `CHROMIUM` names the browser, if it is not `chromium`.

use std::fmt::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{env, fs};

const DEVICE: &str = "</title><img src=x.png><script>document.write(1)</script>&amp;";

const RULES: &str = r#"
measured: {command: "<img src=y.png>", oversubscribed: true}
layouts:
  - nodes: 4
    ranks_per_node: 2
    barrier: native
    bcast:
      - {from: 0, algorithm: native}
      - from: 4KiB
        algorithm: hierarchical(network=chain(segment=32KiB),node=hierarchical(package=binomial,numa=shared_tree(radix=4)))
        speedup: 4
        crossover: [3KiB, 5KiB]
"#;

#[test]
fn the_report_is_laid_out_and_keeps_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let mut samples = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,device\n".to_owned();
    writeln!(samples, "barrier,4,2,0,native,3,{DEVICE}").unwrap();
    for bytes in [16, 4096, 1 << 20] {
        writeln!(samples, "bcast,4,2,{bytes},native,{},{DEVICE}", 5 + bytes / 100).unwrap();
        for radix in 2..42 {
            let time_us = radix + bytes / 50;
            writeln!(samples, "bcast,4,2,{bytes},tree(radix={radix}),{time_us},{DEVICE}").unwrap();
        }
    }
    write("samples.csv", &samples);
    write("profile.yaml", &format!("version: 1\ndevice: '{DEVICE}'{RULES}"));
    write("inspect.html", include_str!("inspect.html"));
    let report = |output| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_collsel"));
        command.args(["report", "samples.csv", "--profile", ".", "-o", output]);
        command.current_dir(&folder).output().unwrap()
    };
    assert_eq!(report("./samples.csv").status.code(), Some(2));
    let run = report("report.html");
    assert!(run.status.success(), "{run:?}");

    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    write("plot.svg", page.lines().find(|line| line.contains("id=\"plot-bcast-4x2\"")).unwrap());
    let is_root = folder.path().metadata().unwrap().uid() == 0;
    let run = Command::new("timeout")
        .arg("120")
        .arg(env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}/browser", folder.path().display()))
        .arg("--dump-dom")
        .arg(folder.path().join("inspect.html"))
        .output()
        .unwrap();
    assert!(run.status.success(), "`scripts/setup --tests` installs the browser: {run:?}");

    let dom = String::from_utf8(run.stdout).unwrap();
    let findings = dom.split(['⟦', '⟧']).nth(1).unwrap_or_else(|| panic!("{dom}"));
    let findings = findings.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let expected = format!(
        "heading: collsel report: {DEVICE}
overall: 1.41×
warning: Oversubscribed
elements that load or run: 0
broken links: 0
plots: plot-barrier-4x2 plot-bcast-4x2
text outside its plot: 0
wider than the window: false
losers: 40
named under the pointer: native
crossover bands: 1
plot alone: svg, native 1.8px"
    );
    assert_eq!(findings, expected);
}
