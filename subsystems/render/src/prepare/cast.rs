//! The models of one frame's moving instances.
//!
//! The first job to meet a slot notes what is in it. Every later stage of the frame reads that
//! note, so they all agree, and they share no cache line that anything writes.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::ModelId;
use crate::slots::{self, Content, MOST_PLACEHOLDERS, View};

#[derive(Default)]
pub(crate) struct Cast {
    /// By the index of the slot.
    views: Vec<OnceLock<View>>,
    /// The first `met_count` are the views in use. They are read only through `&mut self`, which
    /// orders the relaxed writes.
    met: Vec<AtomicU32>,
    met_count: AtomicUsize,
}

impl Cast {
    /// Lets go of the last frame's models, and makes room for any slot that exists.
    pub(super) fn clear(&mut self) {
        for index in &mut self.met[..std::mem::take(self.met_count.get_mut())] {
            self.views[*index.get_mut() as usize].take();
        }
        let extent = slots::extent();
        self.views.resize_with(extent, OnceLock::new);
        self.met.resize_with(extent, AtomicU32::default);
    }

    /// What `id` draws in this frame, and its number for [`get`](Self::get).
    #[inline]
    pub(super) fn find(&self, id: ModelId) -> Option<(u32, &Content)> {
        match self.views[id.index as usize].get() {
            Some(View { generation, content: Some(content), .. })
                if *generation == id.generation =>
            {
                Some((id.index, content))
            }
            _ => self.search(id),
        }
    }

    #[cold]
    fn search(&self, mut id: ModelId) -> Option<(u32, &Content)> {
        for _ in 0..=MOST_PLACEHOLDERS {
            // A placeholder may be newer than this frame.
            let view = self.views.get(id.index as usize)?.get_or_init(|| {
                self.met[self.met_count.fetch_add(1, Relaxed)].store(id.index, Relaxed);
                View::of(id.index)
            });
            if view.generation != id.generation {
                break;
            }
            match &view.content {
                Some(content) => return Some((id.index, content)),
                None => id = view.placeholder?,
            }
        }
        None
    }

    pub(crate) fn get(&self, number: u32) -> Option<&Content> {
        self.views[number as usize].get()?.content.as_deref()
    }
}
