//! Tools that the service does not need in order to run: the doctor, the simulator, fixtures, exports and `compare`.

pub(crate) mod comparison;
pub(crate) mod doctor;
pub(crate) mod export;
pub(crate) mod fixtures;
pub(crate) mod simulator;
pub(crate) mod table;
