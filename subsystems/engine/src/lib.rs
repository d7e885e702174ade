//! A multithreaded game engine runtime
