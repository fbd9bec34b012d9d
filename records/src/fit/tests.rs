use super::*;

const HEADER: &str = "collective,nodes,ranks_per_node,bytes,algorithm,time_us\n";

/// A file in which each series starts with a slow call, and then repeats its time.
fn file(series: &[(usize, &str, f64)]) -> String {
    let rows = series.iter().flat_map(|&(bytes, name, time_us)| {
        let factors = [50.0, 1.0, 1.01, 0.99, 1.0, 1.01, 0.99];
        factors.map(|factor| format!("bcast,4,1,{bytes},{name},{}\n", time_us * factor))
    });
    rows.fold(HEADER.into(), |file, row| file + &row)
}

fn fitted(files: &[(&str, String)]) -> Result<Fitted> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let names = files
        .iter()
        .map(|file| file.0)
        .filter(|&name| name != INCIDENTS && name != Profile::FILE_NAME);
    let paths: Vec<_> = names.map(|name| folder.path().join(name)).collect();
    Fitted::save(&paths, &folder.path().join("fitted.yaml"), Criteria::default(), String::new())
}

fn rules(files: &[(&str, String)]) -> Vec<String> {
    let rules = &fitted(files).unwrap().profile.layouts[0].rules[&Collective::Bcast];
    rules.iter().map(|it| format!("{} {} {:.1?}", it.from, it.algorithm, it.speedup)).collect()
}

#[test]
fn unknown_names_win_and_a_tie_stays_native() {
    let series = [
        [(64, "native", 2.0), (64, "their_tree", 1.0)],
        [(1024, "native", 4.0), (1024, "their_tree", 2.0)],
        [(16384, "native", 9.0), (16384, "their_tree", 9.05)],
    ];
    let found = rules(&[("a.csv", file(series.as_flattened()))]);
    assert_eq!(found, ["0 their_tree Some(2.0)", "16KiB native None"]);
}

#[test]
fn times_are_compared_only_within_a_launch() {
    // The second launch found the machine ten times slower, and has no native.
    let quick = file(&[(8, "native", 4.0), (8, "ring", 2.0)]);
    let slow = file(&[(8, "ring", 20.0), (8, "tree", 10.0)]);
    assert_eq!(rules(&[("a.csv", quick), ("b.csv", slow)]), ["0 tree Some(4.0)"]);

    let apart = [("a.csv", file(&[(8, "native", 4.0)])), ("b.csv", file(&[(8, "ring", 2.0)]))];
    assert!(fitted(&apart).unwrap_err().to_string().contains("no launch timed two"));
}

#[test]
fn one_time_each_is_enough_and_native_is_not_needed() {
    let text = format!("{HEADER}bcast,4,1,8,ring,1.2\nbcast,4,1,8,tree,1.0\n");
    assert_eq!(rules(&[("a.csv", text)]), ["0 tree None"]);
}

#[test]
fn a_native_that_met_no_other_candidate_is_not_the_one_to_beat() {
    let series = [(8, "ring", 2.0), (8, "Their-Tree", 1.0), (64, "native", 9.0)];
    assert_eq!(rules(&[("a.csv", file(&series))]), ["0 their_tree None"]);
}

#[test]
fn what_gave_a_wrong_result_at_any_size_is_left_out() {
    let series = file(&[(8, "native", 4.0), (8, "ring", 1.0), (8, "tree", 2.0)]);
    let samples = series.replace('\n', ",monday\n").replacen("monday", "launch", 1);
    let incidents = "collective,nodes,ranks_per_node,bytes,algorithm,launch,cause\n\
                     bcast,4,1,64,ring,monday,wrong\nbcast,4,1,64,tree,another,wrong\n";
    assert_eq!(rules(&[("a.csv", samples), (INCIDENTS, incidents.into())]), ["0 tree Some(2.0)"]);
}

#[test]
fn a_header_alone_is_refused_as_such() {
    let error = fitted(&[("a.csv", HEADER.into())]).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("a.csv: no samples"), "{error}");
}

#[test]
fn too_many_sizes_are_refused() {
    let series: Vec<_> = (0..=MAX_SIZES).map(|bytes| (bytes, "ring", 1.0)).collect();
    let error = fitted(&[("a.csv", file(&series))]).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("over 1000 sizes"), "{error}");
}

#[test]
fn the_files_of_one_device_give_a_profile_for_it_under_their_parameters() {
    let device = "amd-epyc-tcp-open-mpi-4.1.4";
    let series = file(&[(8, "native", 4.0), (8, "binomial", 1.0)]);
    let samples = series.replace('\n', &format!(",{device}\n")).replacen(device, "device", 1);
    let beside = format!(
        "version: 1\ndevice: {device}\nmatch: {{cpu: AMD EPYC}}\nparameters: {{spin_us: 7}}\n\
         layouts: [{{nodes: 4, ranks_per_node: 1, parameters: {{packet_bytes: 16k, max_smp_bcast_bytes: 8}}}}]"
    );
    let Fitted { profile, warnings } =
        fitted(&[("a.csv", samples.clone()), (Profile::FILE_NAME, beside)]).unwrap();
    assert_eq!(
        (profile.matches.cpu.as_deref(), profile.parameters.get("spin_us")),
        (Some("AMD EPYC"), Some("7"))
    );
    assert_eq!(Vec::from_iter(profile.layouts[0].parameters.iter()), [("packet_bytes", "16KiB")]);
    assert_eq!(warnings, [""; 0]);

    let Fitted { profile, warnings } = fitted(&[("a.csv", samples)]).unwrap();
    assert_eq!(profile.matches.mpi.as_deref(), Some("open*mpi*4.1.4"));
    assert!(warnings[0].contains("parameters are not known"), "{warnings:?}");
}

#[test]
fn a_trace_is_not_taken_for_measurements() {
    let trace =
        "collective,nodes,ranks_per_node,bytes,algorithm,calls,time_us\nbcast,1,2,8,ring,3,9\n";
    assert!(fitted(&[("a.csv", trace.into())]).unwrap_err().to_string().contains("is a trace"));
}

#[test]
fn native_gets_no_rule_while_another_seems_faster() {
    let visits = (1..).zip([30.0, 55.0]).map(|(visit, ring_us)| {
        format!(
            "bcast,4,1,64,native,60,{visit},racing\nbcast,4,1,64,ring,{ring_us},{visit},racing\n"
        )
    });
    let text = HEADER.replace('\n', ",visit,stage\n") + &String::from_iter(visits);
    assert_eq!(fitted(&[("a.csv", text)]).unwrap().profile.layouts, []);
}
