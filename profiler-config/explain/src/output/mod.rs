//! A report as text and as a page, and a trace for other viewers.

mod chrome;
mod html;
mod svg;
mod text;
