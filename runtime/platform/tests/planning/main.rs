//! Topologies and plans for machines other than this one.

mod cgroups;
mod configured;
mod defaults;
mod machines;
mod properties;
mod real_machines;
mod sysfs;
