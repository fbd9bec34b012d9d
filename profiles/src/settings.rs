//! What one layer says about the parameters.

use std::collections::BTreeMap;

use crate::error::quote;
use crate::{Error, Parameter, Parameters};

/// The parameters that one layer sets. It holds only valid values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(BTreeMap<&'static str, String>);

impl Settings {
    /// Sets a parameter from text such as `64KiB`, or says why not.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let parameter = Parameter::named(name)?;
        let mut parsed = Parameters::default();
        (parameter.set)(&mut parsed, value.trim()).ok_or_else(|| {
            let (name, expected) = (parameter.name, parameter.domain());
            Error::new(format!("{name} cannot be {}; expected {expected}", quote(value)))
        })?;
        self.0.insert(parameter.name, parameter.value(&parsed));
        Ok(())
    }

    /// The value of a parameter that is set, as a profile spells it.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Names and values, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(name, value)| (*name, value.as_str()))
    }

    pub(crate) fn apply(&self, parameters: &mut Parameters) {
        for parameter in Parameter::ALL {
            if let Some(value) = self.get(parameter.name) {
                (parameter.set)(parameters, value).expect("checked when it was set");
            }
        }
    }
}
