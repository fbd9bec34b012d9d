//! Every rank raises one flag and watches all the others.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "every rank signals all the others at once",
    restrictions: Restrictions::NONE.on_one_node(),
    cost: Cost { rounds: "1", bytes: "0" },
    ..Entry::new("shared_direct", build)
};

fn build(b: &mut Builder, _: Call, _: &Arguments) {
    b.notify(b.others());
    b.expect(b.others());
}
