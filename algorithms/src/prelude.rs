//! What the file of an algorithm imports.

pub(crate) use crate::builder::Builder;
pub(crate) use crate::call::Call;
pub(crate) use crate::catalog::{Arguments, Cost, Entry, Family, Parameter};
pub(crate) use crate::patterns::*;
pub(crate) use crate::schedule::Span;
pub(crate) use crate::situation::Order;
pub(crate) use crate::{Collective, Restrictions};
