//! Proves random names on random layouts. Unlike the sweep, this mixes the values of parameters,
//! nests to any depth, and reaches counts that are larger than the ranks or the lanes.

use collsel_algorithms::catalog::{Entry, entries};
use collsel_algorithms::checker::sweep::Subject;
use collsel_algorithms::{Algorithm, Case, Collective, Layout, Level};
use fastrand::Rng;

const CASES_PER_ENTRY: usize = 10;

/// Counts, and segments in bytes.
const NUMBERS: [usize; 14] = [0, 1, 2, 3, 4, 6, 7, 8, 11, 16, 17, 32, 33, 100];

#[test]
fn random_names_are_right_on_random_layouts() {
    let mut random = Rng::with_seed(1);
    for collective in Collective::ALL {
        for entry in &entries(collective)[1..] {
            for _ in 0..CASES_PER_ENTRY {
                let resolves = |name: &str| Algorithm::parse(collective, name).is_ok();
                let algorithm = crate::algorithm(collective, &name(&mut random, entry, &resolves));
                let layout = layout(&mut random, entry.restrictions.one_node);
                let case = case(&mut random, collective, layout.size());
                assert_eq!(Subject { algorithm, layout }.prove(&case), Ok(()));
            }
        }
    }
}

/// A name that sets every parameter of `entry`, by drawing values until one `resolves`.
fn name(random: &mut Rng, entry: &Entry, resolves: &dyn Fn(&str) -> bool) -> String {
    let catalog: Vec<&Entry> = Collective::ALL.into_iter().flat_map(entries).collect();
    let settings = entry.parameters.iter().map(|parameter| {
        let takes = |value: &str| resolves(&format!("{}({}={value})", entry.name, parameter.name));
        loop {
            let number = random.choice(NUMBERS).unwrap().to_string();
            let inner = random.choice(&catalog).unwrap();
            // Entries of different collectives share names, but not always parameters.
            let defaults: Vec<_> = inner.parameters.iter().map(ToString::to_string).collect();
            if takes(&number) {
                return format!("{}={number}", parameter.name);
            } else if takes(&format!("{}({})", inner.name, defaults.join(","))) {
                return format!("{}={}", parameter.name, name(random, inner, &takes));
            }
        }
    });
    format!("{}({})", entry.name, settings.collect::<Vec<_>>().join(","))
}

fn layout(random: &mut Rng, one_node: bool) -> Layout {
    let (ranks, in_order) = (random.usize(1..=20), random.bool());
    let levels = [Level::Group, Level::Node, Level::Package, Level::Numa, Level::L3].map(|level| {
        let undivided = one_node && level <= Level::Node || random.bool();
        let domains = if undivided { 1 } else { random.u64(2..=5) };
        let mut labels: Vec<_> = (0..ranks).map(|_| random.u64(..domains)).collect();
        if in_order {
            labels.sort_unstable();
        }
        (level, labels)
    });
    Layout::new(&levels)
}

fn case(random: &mut Rng, collective: Collective, ranks: usize) -> Case {
    let element_bytes = if collective.reduces() { random.choice([1, 4, 12]).unwrap() } else { 1 };
    let most_elements = random.choice([4, 40, 200]).unwrap();
    Case {
        collective,
        bytes: random.usize(..most_elements) * element_bytes,
        element_bytes,
        root: random.usize(..ranks),
        in_place: random.bool(),
        skew: random.bool().then(|| random.u16(..).into()),
    }
}
