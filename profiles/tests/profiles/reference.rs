//! The declaration of the parameters, and the page that is generated from it.

use collsel_profiles::{Parameter, Settings};

use crate::{REGENERATE, assert_current};

fn page() -> String {
    let mut page = format!(
        "\
# Parameters

<!-- Generated from profiles/src/parameters.rs by: {REGENERATE} -->

Set a parameter under `parameters:` in a [profile](profiles.md), in the environment as `COLLSEL_` and
its name in capitals (`COLLSEL_MAX_SMP_BCAST_BYTES=64KiB`), or in code with `Options::parameter`.
`collsel params` prints this list. A shipped profile may change a default for its class of device.

| Parameter | Default | Values | Meaning |
|---|---|---|---|
"
    );
    for p in Parameter::ALL {
        page +=
            &format!("| `{}` | {} | {} | {} |\n", p.name, p.default_value(), p.domain(), p.help);
    }
    page
}

#[test]
fn the_page_is_current() {
    assert_current("parameters.md", &page());
}

#[test]
fn every_default_is_a_value_that_can_be_set() {
    let mut settings = Settings::default();
    for parameter in Parameter::ALL {
        settings.set(parameter.name, &parameter.default_value()).unwrap();
        assert_eq!(settings.get(parameter.name), Some(&*parameter.default_value()));
    }
}

#[test]
fn limits_include_their_ends() {
    let limits = [
        ("inline_bytes", "4096", "4097"),
        ("packet_bytes", "256", "255"),
        ("packet_bytes", "1M", "unlimited"),
        ("pool_packets", "1", "0"),
        ("max_message_bytes", "2147483647", "2G"),
        ("spin_us", "0", "-1"),
    ];
    for (name, inside, outside) in limits {
        assert_eq!(Settings::default().set(name, inside), Ok(()));
        assert!(Settings::default().set(name, outside).is_err(), "{name} = {outside}");
    }
}
