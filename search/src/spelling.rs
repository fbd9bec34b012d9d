//! Serde for the catalog's values, which travel as profiles spell them.

use std::{fmt::Display, str::FromStr};

use collsel_algorithms::Algorithm;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(Error::custom)
}

/// An algorithm's name means nothing without its collective.
pub mod algorithm {
    use super::*;

    pub fn serialize<S: Serializer>(algorithm: &Algorithm, to: S) -> Result<S::Ok, S::Error> {
        (algorithm.collective().name(), algorithm.to_string()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Algorithm, D::Error> {
        let (collective, name) = <(&str, &str)>::deserialize(from)?;
        Algorithm::parse(collective.parse().map_err(Error::custom)?, name).map_err(Error::custom)
    }
}
