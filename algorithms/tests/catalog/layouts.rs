//! Layouts and their spellings.

use collsel_algorithms::{Layout, Level, Shape};
use fastrand::Rng;

use crate::layout;

fn nodes(layout: &Layout) -> Vec<usize> {
    (0..layout.size()).map(|rank| layout.node_of(rank)).collect()
}

#[test]
fn every_spelling_places_the_ranks() {
    for (text, expected, shown) in [
        (" 2 X 2 ", &[0, 0, 1, 1][..], "2x2"),
        ("3+1", &[0, 0, 0, 1], "3+1"),
        ("3", &[0, 0, 0], "1x3"),
        ("baAb", &[0, 1, 1, 0], "ABBA"),
        ("7,3,7", &[0, 1, 0], "ABA"),
    ] {
        assert_eq!(nodes(&layout(text)), expected, "{text}");
        assert_eq!(layout(text).to_string(), shown);
    }
}

#[test]
fn any_placement_reads_back_from_its_text() {
    let mut random = Rng::with_seed(1);
    for ranks in 1..200 {
        let most_nodes = random.usize(1..60);
        let labels: Vec<_> = (0..ranks).map(|_| random.usize(..most_nodes)).collect();
        let placed = Layout::from_nodes(&labels);
        assert_eq!(nodes(&layout(&placed.to_string())), nodes(&placed));
        for (rank, label) in labels.iter().enumerate() {
            let alike: Vec<_> = (0..ranks).filter(|&other| labels[other] == *label).collect();
            assert_eq!(placed.node_ranks(placed.node_of(rank)), alike);
        }
    }
}

#[test]
fn bad_layouts_are_refused_with_a_remedy() {
    for text in ["", "0x2", "2x", "3+0", "3+", "A B", "é", "-1"] {
        let message = text.parse::<Layout>().unwrap_err().to_string();
        assert!(message.contains(text) && message.contains("4x2"), "{message}");
    }
    for text in ["40000x40000", "99999999999x99999999999", "1+99999999999999"] {
        assert!(text.parse::<Layout>().unwrap_err().to_string().contains("at most 4194304"));
    }
    assert!("3+1".parse::<Shape>().is_err());
}

#[test]
fn labels_count_only_inside_their_enclosing_domain() {
    let deep = Layout::new(&[
        (Level::Numa, vec![5; 6]),
        (Level::Node, vec![0, 0, 0, 0, 0, 1]),
        (Level::Package, vec![0, 1, 0, 0, 0, 0]),
        (Level::Group, vec![0, 0, 0, 1, 1, 1]),
    ]);
    assert_eq!(nodes(&deep), [0, 0, 0, 1, 1, 2]);
    assert_eq!(deep.shape(), Shape { nodes: 3, ranks_per_node: 3 });
    assert_eq!(deep.to_string(), "3+2+1 by group, package");
    assert_eq!(deep.subset(&[2, 1]).levels(), [Level::Package]);
}
