//! Turns a resource's observations into dated money movements for the books.

mod movements;
#[cfg(test)]
mod tests;
mod turnover;

pub(super) use movements::funding_movements;
pub(crate) use movements::{Movement, Movements, corrections, movements};
pub(crate) use turnover::Turnover;
