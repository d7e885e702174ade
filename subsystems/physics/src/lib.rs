//! Rigid-body physics for the Tactus engine
