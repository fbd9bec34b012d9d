use std::fmt::Write;

use super::panel::{MAX_PANELS, Panel, panels};
use super::*;

const HEADER: &str = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,visit,stage\n";

/// Samples of bcast on 4x2: for each visit its size, its stage, and `name=time_us` pairs.
fn samples(visits: &[(usize, &str, &str)]) -> Records {
    let mut text = HEADER.to_owned();
    for (number, (bytes, stage, times)) in visits.iter().enumerate() {
        for time in times.split(' ') {
            writeln!(text, "bcast,4,2,{bytes},{},{number},{stage}", time.replace('=', ","))
                .unwrap();
        }
    }
    read(&text)
}

fn html(records: &Records, profile: &Profile) -> String {
    super::html(records, profile, &Program::default()).unwrap()
}

fn read(text: &str) -> Records {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Records::read(&[file.path().into()]).unwrap()
}

fn profile(nodes: usize, rules: &str) -> Profile {
    let text = format!("version: 1\nlayouts: [{{nodes: {nodes}, ranks_per_node: 2, {rules}}}]");
    Profile::parse(&text, "").unwrap()
}

fn gains(panel: &Panel) -> Vec<String> {
    let gains = panel.spans.iter().map(|span| span.gain).chain([panel.gain()]);
    gains.map(|gain| gain.map_or("none".into(), |gain| gain.to_string())).collect()
}

#[test]
fn a_loser_seen_in_a_good_mood_does_not_pass_the_winner() {
    let records = samples(&[
        (8, "", "native=10 winner=5 loser=7"),
        (8, "", "native=20 winner=10"),
        (8, "", "native=20 winner=10"),
        (8, "", "native=20 winner=10"),
        (8, "", "winner=20 late=24"),
        (8, "", "stranger=1"),
    ]);
    let profile = Profile::default();
    let panel = &panels(&records, &profile)[0];
    let times: Vec<_> = panel
        .curves
        .times_us
        .iter()
        .map(|(name, curve)| format!("{name} {:.2}", curve[0].1))
        .collect();
    assert_eq!(times, ["late 12.00", "loser 14.00", "native 20.00", "winner 10.00"]);
    assert_eq!(panel.curves.unlinked, 1);
}

#[test]
fn curves_keep_to_one_state_of_the_cores() {
    let (near_ns, far_ns) = (70, 280);
    let mut text = HEADER.replace('\n', ",hop_ns\n");
    let visits = [
        (8, "racing", far_ns, [("native", 8), ("a", 4)]),
        (8, "racing", near_ns, [("native", 6), ("a", 1)]),
        (8, "racing", near_ns, [("native", 6), ("a", 1)]),
        (32, "racing", near_ns, [("native", 4), ("a", 2)]),
        (128, "bisecting", near_ns, [("a", 50), ("b", 100)]),
        (512, "racing", far_ns, [("native", 64), ("a", 32)]),
        (512, "racing", far_ns, [("native", 64), ("a", 32)]),
        (512, "confirming", far_ns, [("native", 64), ("a", 32)]),
    ];
    for (number, (bytes, stage, hop_ns, times)) in visits.iter().enumerate() {
        for (name, time_us) in times {
            writeln!(text, "bcast,4,2,{bytes},{name},{time_us},{number},{stage},{hop_ns}").unwrap();
        }
    }
    let (records, profile) = (read(&text), Profile::default());
    let panel = &panels(&records, &profile)[0];
    let curves: Vec<_> =
        panel.curves.times_us.iter().map(|(name, it)| format!("{name} {it:.0?}")).collect();
    let a = "a [(8, 4), (32, 8), (128, 16), (512, 32)]";
    assert_eq!(curves, [a, "b [(128, 32)]", "native [(8, 8), (32, 16), (512, 64)]"]);
    assert!(html(&records, &profile).contains("times on far cores"));
}

#[test]
fn a_gain_comes_from_the_best_evidence_there_is() {
    let records = samples(&[
        (8, "racing", "native=8 a=1"),
        (64, "racing", "native=9 b=1"),
        (64, "confirming", "native=3 b=1"),
        (256, "racing", "native=5 c=1"),
        (1024, "racing", "native=1 c=7"),
    ]);
    let rules = "bcast: [{algorithm: a, speedup: 2}, {from: 32, algorithm: b}, \
                 {from: 128, algorithm: c}, {from: 512, algorithm: native}, \
                 {from: 1M, algorithm: d}]";
    // The rules cover 2.5, 2, 2 and 1.5 octaves: (2^2.5 * 3^2 * 5^2)^(1/8) = 2.44.
    let exact = profile(4, rules);
    assert_eq!(
        gains(&panels(&records, &exact)[0]),
        ["2.00×", "3.00×", "≈5.00×", "1.00×", "≈2.44×"]
    );
    assert_eq!(gains(&panels(&records, &profile(8, rules))[0])[0], "≈8.00×");
    let untimed = profile(4, "bcast: [a, {from: 32, algorithm: d}]");
    assert_eq!(gains(&panels(&records, &untimed)[0]), ["≈8.00×", "none", "none"]);
}

#[test]
fn sizes_without_samples_are_listed() {
    let records = samples(&[(64, "", "a=1"), (256, "", "a=1"), (4096, "", "a=1")]);
    let page = html(&records, &profile(4, "bcast: a, scan: b, exscan: b"));
    assert!(page.contains("below 64, between 256 and 4KiB, above 4KiB</strong>: bcast on 4x2"));
    assert!(page.contains("all sizes</strong>: scan, exscan on 4x2"));
}

#[test]
fn extreme_and_empty_samples_give_finite_plots() {
    let profile = profile(4, "bcast: [a, {from: 1, algorithm: b, speedup: 0, crossover: [0, 9T]}]");
    let extremes = [(0, "", "native=0 a=0"), (usize::MAX, "", "native=3e38 b=1e-30")];
    for count in 0..=extremes.len() {
        let page = html(&samples(&extremes[..count]), &profile);
        assert_eq!(page.contains("id=\"plot-bcast-4x2\""), count > 0);
        assert!(!page.contains("NaN") && !page.contains("inf"), "{page}");
    }
}

#[test]
fn a_page_has_a_bounded_number_of_plots() {
    let rows: String =
        (1..MAX_PANELS + 9).map(|nodes| format!("scan,{nodes},1,8,a,1,,\n")).collect();
    let page = html(&read(&format!("{HEADER}{rows}")), &Profile::default());
    assert_eq!(page.lines().filter(|line| line.starts_with("<svg")).count(), MAX_PANELS);
    assert!(page.contains("Only the first 1000 pairs"));
}

#[test]
fn only_a_sure_breach_of_a_guideline_is_listed() {
    let mut text = HEADER.to_owned();
    let times = [
        ("reduce", 64, 2.0),
        ("bcast", 64, 1.0),
        ("allreduce", 64, 9.0),
        ("gather", 64, 8.0),
        ("gather", 256, 4.0),
        ("bcast", 32, 1.1),
    ];
    for (visit, (collective, bytes, time_us)) in
        times.iter().cycle().take(5 * times.len()).enumerate()
    {
        let time_us = time_us * (1.0 + 0.01 * (visit % 7) as f64);
        writeln!(text, "{collective},4,2,{bytes},native,{time_us},{visit},racing").unwrap();
    }
    let found = guidelines::breaches(&read(&text), |_| true);
    let brief =
        |it: &Breach| format!("{} {:.0} {}", it.cell, it.factor.factor, it.substitutes.len());
    assert_eq!(Vec::from_iter(found.iter().map(brief)), ["allreduce 64 3 2", "gather 64 2 1"]);
    assert!(
        html(&read(&text), &Profile::default())
            .contains("the time of its reduce 64 and then bcast 64")
    );
}

#[test]
fn a_folders_other_files_are_spared_and_unreadable_samples_cost_only_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let class = collsel_profiles::DeviceClass::Tcp;
    let device =
        collsel_profiles::Device { cpu: "a".into(), network: "b".into(), mpi: "c".into(), class };
    let opened = Folder::open(folder.path(), &device, "monday".into()).unwrap();
    std::fs::write(folder.path().join(FILE_NAME), "my notes").unwrap();
    assert!(check_beside(&opened).unwrap_err().is_bad_input());
    let file = folder.path().join("measurements.csv");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + "a note\n").unwrap();
    let error =
        write_beside(&opened, &Profile::default(), &Program::default()).unwrap_err().to_string();
    assert!(error.contains("profile.yaml, but no report") && error.contains("csv:2:"), "{error}");
}

#[test]
fn a_programs_own_figure_leads() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let rows = (0..4).map(|it| {
        format!("bcast,4,2,64,native,8,{it},racing\nbcast,4,2,64,binomial,2,{it},racing\n")
    });
    let samples = file("samples.csv", &rows.fold(HEADER.to_owned(), |all, row| all + &row));
    let rules =
        file("p.yaml", "version: 1\nlayouts: [{nodes: 4, ranks_per_node: 2, bcast: binomial}]");
    // The broadcasts work for 800 us of their 2000, and a quarter of that stays.
    let columns = "collective,nodes,ranks_per_node,bytes,algorithm,calls";
    let trace = file(
        "t.csv",
        &format!(
            "{columns},time_us,mean_us\nbcast,4,2,72,native,100,10,2000\niscan,4,2,8,native,1,18000,\n"
        ),
    );
    let gain = file(
        "g.csv",
        &format!("{columns},tuned_us,native_us,share\nbcast,4,2,72,binomial,100,1,4,0.4\n"),
    );
    let page = |files: &[PathBuf]| {
        report(files, Some(&rules), &folder.path().join("r.html")).unwrap();
        std::fs::read_to_string(folder.path().join("r.html")).unwrap()
    };
    let traced = page(&[samples, trace.clone()]);
    assert!(traced.find("id=\"program\">3% ").unwrap() < traced.find("id=\"overall\"").unwrap());
    let compared = page(&[gain, trace]);
    assert!(compared.contains("class=\"job\">1.429x<") && compared.contains("are 4.00x as fast"));
    assert!(compared.contains("0.020 s") && !compared.contains("Gains over native"));
}

#[test]
fn devices_never_share_a_curve() {
    let rows = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,device\n\
        bcast,4,2,8,native,1,old\nbcast,4,2,8,native,100,new\n";
    let page = html(&read(rows), &Profile::default());
    let plots = Vec::from_iter(page.lines().filter(|line| line.starts_with("<svg")));
    assert!(plots[0].contains("native at 8: 1 µs") && plots[0].contains("\"plot-bcast-4x2\""));
    assert!(plots[1].contains("native at 8: 100 µs") && plots[1].contains("\"plot-bcast-4x2-2\""));
}
