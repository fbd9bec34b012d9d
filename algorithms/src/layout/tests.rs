//! Layouts against a plain reference, on seeded placements of every form.

use fastrand::Rng;

use super::{Hierarchy, Layout, Level, Shape};
use crate::Rank;

const LEVELS: [Level; 4] = [Level::Group, Level::Node, Level::Package, Level::L3];

/// A rank's label at each of the levels.
type Labels = [u64; LEVELS.len()];

#[test]
fn layouts_and_their_subsets_agree_with_their_labels() {
    let mut random = Rng::with_seed(1);
    for _ in 0..1500 {
        let mut placed = placement(&mut random);
        let mut layout = layout_of(&placed);
        assert_agrees(&layout, &placed, &mut random);
        for _ in 0..2 {
            let (start, stride) = (random.usize(..placed.len().div_ceil(3)), random.usize(1..6));
            let most = (placed.len() - start).div_ceil(stride);
            let len = random.usize(most.div_ceil(2)..=most);
            let mut ranks: Vec<Rank> = (start..).step_by(stride).take(len).collect();
            layout = match random.u8(..6) {
                0 => layout.subset(&ranks),
                1 => {
                    random.shuffle(&mut ranks);
                    layout.subset(&ranks)
                }
                _ => layout.strided(start, stride, len),
            };
            placed = ranks.iter().map(|&rank| placed[rank]).collect();
            assert_agrees(&layout, &placed, &mut random);
        }
    }
}

#[test]
fn subsets_of_consecutive_ranks_share_the_list_of_their_parent() {
    let world = Layout::uniform(Shape { nodes: 6, ranks_per_node: 4 });
    let half = world.strided(10, 1, 12);
    for part in [&half, &half.strided(1, 3, 4), &world.subset(&[2, 3, 5, 23])] {
        assert_eq!(part.node_ranks(0).as_ptr(), world.node_ranks(0).as_ptr(), "{part}");
    }
}

#[test]
#[should_panic(expected = "rank 8 is not in a layout of 8")]
fn a_stride_must_stay_inside_the_layout() {
    Layout::uniform(Shape { nodes: 2, ranks_per_node: 4 }).strided(2, 3, 3);
}

/// An even machine that is filled by slot or round-robin over any levels, and perhaps with gaps.
fn placement(random: &mut Rng) -> Vec<Labels> {
    let radices = [2, 4, 3, 2, 3].map(|most| random.u64(1..=most));
    let mut fastest_first = [4, 3, 2, 1, 0];
    if random.bool() {
        random.shuffle(&mut fastest_first);
    }
    let labels = |mut rank: u64| {
        let mut digits = [0; 5];
        for level in fastest_first {
            (digits[level], rank) = (rank % radices[level], rank / radices[level]);
        }
        std::array::from_fn(|level| digits[level])
    };
    let mut placed: Vec<Labels> = (0..radices.iter().product()).map(labels).collect();
    for _ in 0..random.usize(..8).saturating_sub(4).min(placed.len() - 1) {
        placed.remove(random.usize(..placed.len()));
    }
    placed
}

fn layout_of(placed: &[Labels]) -> Layout {
    let labels = |depth: usize| (LEVELS[depth], placed.iter().map(|it| it[depth]).collect());
    Layout::new(&[3, 1, 0, 2].map(labels))
}

fn assert_agrees(layout: &Layout, placed: &[Labels], random: &mut Rng) {
    // The leader of each rank's domain: in the communicator, at each level, and on its own.
    let leaders_at = |depth: usize| -> Vec<Rank> {
        let leader = |own: &Labels| placed.iter().position(|it| it[..depth] == own[..depth]);
        placed.iter().filter_map(leader).collect()
    };
    let ranks: Vec<Rank> = (0..placed.len()).collect();
    let tiers: Vec<Vec<Rank>> = (0..=LEVELS.len()).map(leaders_at).chain([ranks.clone()]).collect();

    let on_node =
        |&leader: &Rank| ranks.iter().copied().filter(|&it| tiers[2][it] == leader).collect();
    let mut nodes: Vec<Vec<Rank>> = ranks.iter().map(on_node).collect();
    nodes.retain(|node| !node.is_empty());
    let sizes = || nodes.iter().map(Vec::len);
    assert_eq!(layout.size(), placed.len());
    assert_eq!(
        layout.shape(),
        Shape { nodes: nodes.len(), ranks_per_node: sizes().max().unwrap() }
    );
    assert_eq!(layout.fewest_per_node(), sizes().min().unwrap());
    for (node, members) in nodes.iter().enumerate() {
        assert_eq!(layout.node_ranks(node), members);
        if let Some(stride) = layout.node_stride() {
            assert!(members.windows(2).all(|pair| pair[1] - pair[0] == stride));
        }
        for (seat, &rank) in members.iter().enumerate() {
            assert_eq!(layout.nodes_only().place(rank), (node, seat));
        }
    }
    let dividing = (0..LEVELS.len()).filter(|&depth| tiers[depth] != tiers[depth + 1]);
    assert_eq!(layout.levels(), dividing.map(|depth| LEVELS[depth]).collect::<Vec<_>>());
    assert_teams(layout.every_level(), &tiers, 2, random);
    assert_teams(layout.nodes_only(), &[0, 2, 5].map(|depth| tiers[depth].clone()), 1, random);
}

/// `tiers` gives each rank's leader, outermost first; the nodes are at `node_depth`.
fn assert_teams(hierarchy: &Hierarchy, tiers: &[Vec<Rank>], node_depth: usize, random: &mut Rng) {
    let size = tiers[0].len();
    let mut tour: Vec<Rank> = (0..size).collect();
    tour.sort_by_cached_key(|&rank| tiers.iter().map(|tier| tier[rank]).collect::<Vec<_>>());
    for (stop, &rank) in tour.iter().enumerate() {
        assert_eq!((hierarchy.tour().rank_at(stop), hierarchy.tour().stop_of(rank)), (rank, stop));
    }
    assert_eq!(hierarchy.is_consecutive(), tour.is_sorted());

    let root = random.usize(..size);
    for rank in 0..size {
        let depths = (1..tiers.len()).filter(|&depth| tiers[depth - 1] != tiers[depth]);
        let teams = hierarchy.teams(rank, root);
        assert_eq!(teams.len(), depths.clone().count());
        for (team, depth) in teams.iter().zip(depths) {
            let (outer, inner) = (&tiers[depth - 1], &tiers[depth]);
            let leaders = (0..size).filter(|&it| inner[it] == it && outer[it] == outer[rank]);
            let members: Vec<Rank> =
                leaders.map(|it| if it == inner[root] { root } else { it }).collect();
            assert_eq!(team.is_some(), members.len() > 1 && members.contains(&rank));
            let Some(team) = team else { continue };
            assert_eq!((0..team.size()).map(|it| team.rank(it)).collect::<Vec<_>>(), members);
            assert_eq!((members[team.me], team.spans_nodes), (rank, depth <= node_depth));
            assert_eq!(team.head, members.iter().position(|&it| it == root).unwrap_or(0));
            for (member, &leader) in members.iter().enumerate() {
                let domain = tour.iter().filter(|&&it| inner[it] == inner[leader]);
                assert!(domain.eq(&tour[hierarchy.stops_of(team, member)]));
            }
        }
    }
    assert_eq!(hierarchy.tour().ranks(), tour);
}
