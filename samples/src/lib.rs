//! The sample games and launcher of the Tactus engine
