//! One copy of a model, and a list of them.

use glam::{Affine3A, Mat4, Vec3};

use crate::model::Moment;
use crate::{Color, ModelId};

/// One copy of a model in a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) transform: Affine3A,
    pub(crate) model: ModelId,
    pub(crate) tint: Vec3,
    pub(crate) glow: Vec3,
    pub(crate) moment: Moment,
    pub(crate) casts_shadow: bool,
    is_hidden: bool,
}

impl Instance {
    #[inline]
    pub(super) fn new(model: ModelId, transform: Mat4) -> Self {
        Self {
            transform: Affine3A::from_mat4(transform),
            model,
            tint: Vec3::ONE,
            glow: Vec3::ZERO,
            moment: Moment::REST,
            casts_shadow: true,
            is_hidden: false,
        }
    }

    /// Replaces the transform.
    #[inline]
    pub fn place(&mut self, transform: Mat4) -> &mut Self {
        self.transform = Affine3A::from_mat4(transform);
        self
    }

    /// Multiplies the model's colours. Alpha is ignored.
    #[inline]
    pub fn tint(&mut self, color: Color) -> &mut Self {
        self.tint = color.to_vec3();
        self
    }

    /// Makes the whole surface give off `color`. It lights nothing else.
    #[inline]
    pub fn glow(&mut self, color: Color) -> &mut Self {
        self.glow = color.to_vec3();
        self
    }

    /// Casts no shadow, which saves work for a floor. Shadows still fall on it.
    #[inline]
    pub fn no_shadow(&mut self) -> &mut Self {
        self.casts_shadow = false;
        self
    }

    /// Hides it and its shadow, or shows them again.
    #[inline]
    pub fn hidden(&mut self, is_hidden: bool) -> &mut Self {
        self.is_hidden = is_hidden;
        self
    }

    /// Poses the model as it is `seconds` into one of its [`clips`](ModelId::clips), which loops.
    /// If it has no such clip, it stays at rest.
    #[inline]
    pub fn animate(&mut self, clip: usize, seconds: f32) -> &mut Self {
        self.moment = Moment::new(clip, seconds);
        self
    }

    #[inline]
    pub(crate) fn can_show(&self) -> bool {
        !self.is_hidden && self.transform.is_finite()
    }
}

/// The buffer that one item of [`Scene::extract`](crate::Scene::extract) draws into.
// Threads fill neighbouring buffers, so each has cache lines of its own.
#[derive(Clone, Debug, Default)]
#[repr(align(128))]
pub struct Extracted(pub(super) Vec<Instance>);

impl Extracted {
    /// Adds a copy of `model`, as [`Scene::draw`](crate::Scene::draw) does.
    #[inline]
    pub fn draw(&mut self, model: ModelId, transform: Mat4) -> &mut Instance {
        self.0.push_mut(Instance::new(model, transform))
    }

    /// Makes room for `count` more. An item that reserves the most that it could draw never
    /// allocates later, when more of it comes into view.
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve(count);
    }
}
