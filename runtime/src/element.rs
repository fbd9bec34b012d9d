//! What buffers are made of.

/// Plain data, for which any bytes that another rank sends are a valid value.
///
/// Numbers and arrays of them qualify. For a struct, derive [`bytemuck::AnyBitPattern`].
pub trait Element: bytemuck::AnyBitPattern + Send + Sync {}

impl<T: bytemuck::AnyBitPattern + Send + Sync> Element for T {}
