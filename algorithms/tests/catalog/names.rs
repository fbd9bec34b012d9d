//! Sizes and algorithm names, as people type them.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::{Algorithm, Bytes, CopyMode, Name, Transport, catalog};
use fastrand::Rng;

use crate::{algorithm, layout};

#[test]
fn sizes_are_read_in_any_usual_form() {
    for text in ["1536", "1536 B", "1.5k", " 1.5 KiB ", "1.50KB", "1.5ki"] {
        assert_eq!(text.parse(), Ok(Bytes(1536)), "{text}");
    }
    for (bytes, text) in [(0, "0"), (100, "100"), (1025, "1025"), (3 << 30, "3GiB")] {
        assert_eq!(Bytes(bytes).to_string(), text);
        assert_eq!(text.parse(), Ok(Bytes(bytes)));
    }
    for (text, reason) in [
        ("", "such as"),
        ("k", "such as"),
        ("-1", "such as"),
        ("1e3", "such as"),
        ("1.2.3", "such as"),
        ("0.3k", "whole number"),
        ("18446744073709551616", "too large"),
        ("99999999T", "too large"),
    ] {
        let message = text.parse::<Bytes>().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_hyphen_inside_a_word_is_an_underscore() {
    assert_eq!(algorithm(Allreduce, "Recursive-Doubling").to_string(), "recursive_doubling");
    assert!("-ring".parse::<Name>().is_err() && "ring(segment=-1)".parse::<Name>().is_err());
}

#[test]
fn a_count_of_bytes_may_have_a_unit() {
    assert_eq!(algorithm(Alltoallv, "hybrid(small=1KiB)").to_string(), "hybrid(small=1024)");
}

#[test]
fn collectives_are_read_in_any_case() {
    assert_eq!("AllReduce".parse(), Ok(Allreduce));
    let message = "alreduce".parse::<Collective>().unwrap_err().to_string();
    assert_eq!(message, r#"unknown collective "alreduce"; did you mean "allreduce"?"#);
}

#[test]
fn an_algorithm_has_one_spelling() {
    let typed =
        " Hierarchical( COPY=Put, segment = 65536, node=binomial(), network=Chain(segment=32 k))";
    let resolved = algorithm(Bcast, typed);
    let spelling = "hierarchical(network=chain(segment=32KiB),segment=64KiB,copy=put)";
    assert_eq!(resolved.to_string(), spelling);
    assert_eq!(
        resolved.transport(),
        Transport { copy: Some(CopyMode::Put), ..Transport::default() }
    );
}

#[test]
fn every_variant_reads_back_from_its_name() {
    let transport =
        Transport { copy: Some(CopyMode::Split), fragment_bytes: Some(4096), protocol: None };
    for collective in Collective::ALL {
        let mut all = catalog::variants(collective, &layout("4"));
        all.push(Algorithm::native(collective));
        for variant in all.iter().flat_map(|each| [each.clone(), each.with_transport(transport)]) {
            assert_eq!(algorithm(collective, &variant.to_string()), variant);
            assert_eq!(variant.to_string().parse(), Ok(variant.name()));
        }
    }
}

#[test]
fn bad_names_say_what_to_do() {
    for (text, expected) in [
        ("chian", r#"unknown bcast algorithm "chian"; did you mean "chain"?"#),
        ("zzz", "use one of native, binomial"),
        ("openmpi.binomial", "only be exported"),
        ("chain(segmnt=1k)", r#"chain has no parameter "segmnt"; did you mean "segment"?"#),
        ("chain(segment=big)", r#"segment of chain: bad size "big""#),
        ("knomial(radix=1)", "from 2 to 65536"),
        ("knomial(radix=2,radix=3)", "given twice"),
        ("knomial(radix=2", r#"expected "," or ")" at the end"#),
        ("chain chain", r#"expected the end before "chain""#),
        ("", "expected a word"),
        ("native(copy=get)", "native takes no parameters"),
        ("chain(copy=gett)", r#"did you mean "get"?"#),
        ("chain(fragment=8)", "at least 256"),
        ("smp(network=native)", "cannot stand here"),
        ("smp(network=shared_tree)", "cannot stand here"),
        ("smp(node=smp)", "cannot stand here"),
        ("smp(network=chain(copy=get))", "outermost"),
        ("hierarchical(network=chain(segment=1),segment=1G)", "segments of at least 256KiB"),
        (&"a(b=".repeat(20), "nested more than 8 deep"),
        (&"a".repeat(2000), "the limit is 1024"),
    ] {
        let message = Algorithm::parse(Bcast, text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn segments_are_bounded_at_any_depth() {
    let name = |bytes| {
        format!("hierarchical(network=reduce_bcast(bcast=chain(segment={bytes})),segment=1MiB)")
    };
    let resolves = [0, 255, 256].map(|bytes| Algorithm::parse(Allreduce, &name(bytes)).is_ok());
    assert_eq!(resolves, [true, false, true]);
}

#[test]
fn whatever_parses_reads_back_the_same() {
    let pieces = ["a", "B.c", "4", " ", "k", "(", "(x=", ",y=", ")", "=", "é", "1.5"];
    let mut random = Rng::with_seed(2);
    let texts = (0..20_000).map(|_| -> String {
        (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    });
    let names: Vec<Name> = texts.filter_map(|text| text.parse().ok()).collect();
    assert!(names.len() > 1000);
    for name in names {
        assert_eq!(name.to_string().parse(), Ok(name));
    }
}
