//! The catalog from outside: names, layouts, restrictions, costs, and schedules.

mod costs;
mod counts;
mod formula;
mod gathers;
mod growth;
mod layouts;
mod links;
mod logarithmic;
mod names;
mod random;
mod reference;
mod schedules;
mod scratch;
mod selection;

use collsel_algorithms::{Algorithm, Collective, Layout};

fn algorithm(collective: Collective, name: &str) -> Algorithm {
    Algorithm::parse(collective, name).unwrap()
}

fn layout(text: &str) -> Layout {
    text.parse().unwrap()
}
