//! What a game wants to see in one frame.

mod camera;
mod hud;
mod lighting;
mod particle;

use std::fmt::{Display, Write};

use glam::{Affine3A, Mat4, Vec2, Vec3, vec3};

pub use camera::{Camera, Ray};
pub use hud::{Anchor, Panel, Text};
pub(crate) use hud::{Pin, Widget};
pub(crate) use lighting::PointLight;
pub use lighting::{Ambient, Fog, MAX_LIGHTS, Sky, Sun};
pub use particle::{Look, Particle};

use crate::{Aabb, Color, ModelId};

/// The description of one frame.
///
/// The public fields are settings, and last until they are changed. What the methods add lasts
/// until [`clear`](Self::clear).
#[derive(Clone, Debug)]
pub struct Scene {
    /// Where the frame is seen from.
    pub camera: Camera,
    /// The light that casts shadows.
    pub sun: Sun,
    /// The light that reaches everything.
    pub ambient: Ambient,
    /// The background.
    pub sky: Sky,
    /// How distant things fade into the sky.
    pub fog: Fog,
    /// Where shadows fall. The smaller it is, the sharper they are.
    pub shadow_volume: Aabb,
    pub(crate) instances: Vec<Instance>,
    pub(crate) lights: Vec<PointLight>,
    pub(crate) particles: Vec<Particle>,
    pub(crate) decals: Vec<Particle>,
    pub(crate) widgets: Vec<Widget>,
    /// The characters of every text, end to end.
    pub(crate) strings: String,
}

impl Default for Scene {
    /// An empty scene on a clear day.
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            sun: Sun::default(),
            ambient: Ambient::default(),
            sky: Sky::default(),
            fog: Fog::default(),
            shadow_volume: Aabb::new(vec3(-25.0, -1.0, -25.0), vec3(25.0, 10.0, 25.0)),
            instances: Vec::new(),
            lights: Vec::new(),
            particles: Vec::new(),
            decals: Vec::new(),
            widgets: Vec::new(),
            strings: String::new(),
        }
    }
}

impl Scene {
    /// Removes all that was added, and keeps the settings and the memory.
    pub fn clear(&mut self) {
        self.instances.clear();
        self.lights.clear();
        self.particles.clear();
        self.decals.clear();
        self.widgets.clear();
        self.strings.clear();
    }

    /// Adds a copy of `model`. The transform may mirror it, or scale it unevenly.
    pub fn draw(&mut self, model: ModelId, transform: Mat4) -> &mut Instance {
        self.instances.push_mut(Instance {
            transform: Affine3A::from_mat4(transform),
            model,
            tint: Vec3::ONE,
            glow: Vec3::ZERO,
            casts_shadow: true,
        })
    }

    /// Adds a light that fades from `color` to nothing at `range`, and casts no shadow.
    /// Of those in view, the [`MAX_LIGHTS`] brightest are used.
    pub fn light(&mut self, position: Vec3, range: f32, color: Color) {
        self.lights.push(PointLight { position, range, color: color.to_vec3() });
    }

    /// Adds an unlit sprite that faces the camera.
    pub fn particle(&mut self, position: Vec3, radius: f32, color: Color) -> &mut Particle {
        self.particles.push_mut(Particle::new(position, radius, color))
    }

    /// Adds an unlit sprite that lies flat; put it at the height of the ground. Decals cover one
    /// another in the order in which they were added.
    pub fn decal(&mut self, position: Vec3, radius: f32, color: Color) -> &mut Particle {
        self.decals.push_mut(Particle::new(position, radius, color))
    }

    /// Adds text to the HUD, `offset` units right and down from `anchor`. The screen is at least
    /// 1280 by 720 units. Passing `format_args!` allocates nothing.
    pub fn text(&mut self, anchor: Anchor, offset: Vec2, text: impl Display) -> &mut Text {
        self.add_text(Pin::Screen { anchor, offset }, anchor, text)
    }

    /// Adds text to the HUD, centred where `position` appears on the screen.
    pub fn label(&mut self, position: Vec3, text: impl Display) -> &mut Text {
        self.add_text(Pin::World(position), Anchor::CENTER, text)
    }

    /// Adds a rounded rectangle to the HUD, placed as [`text`](Self::text) is. It covers what was
    /// added before it.
    pub fn panel(&mut self, anchor: Anchor, offset: Vec2, size: Vec2) -> &mut Panel {
        let panel = Panel::new(Pin::Screen { anchor, offset }, anchor, size);
        match self.widgets.push_mut(Widget::Panel(panel)) {
            Widget::Panel(panel) => panel,
            Widget::Text(_) => unreachable!("a panel was pushed"),
        }
    }

    fn add_text(&mut self, pin: Pin, align: Anchor, text: impl Display) -> &mut Text {
        let start = self.strings.len();
        // If `text` fails, what it wrote until then is shown.
        let _ = write!(self.strings, "{text}");
        let text = Text::new(pin, align, start..self.strings.len());
        match self.widgets.push_mut(Widget::Text(text)) {
            Widget::Text(text) => text,
            Widget::Panel(_) => unreachable!("a text was pushed"),
        }
    }
}

/// One copy of a model in a [`Scene`].
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) transform: Affine3A,
    pub(crate) model: ModelId,
    pub(crate) tint: Vec3,
    pub(crate) glow: Vec3,
    pub(crate) casts_shadow: bool,
}

impl Instance {
    /// Multiplies the model's colours. Alpha is ignored.
    pub fn tint(&mut self, color: Color) -> &mut Self {
        self.tint = color.to_vec3();
        self
    }

    /// Makes the whole surface give off `color`. It lights nothing else.
    pub fn glow(&mut self, color: Color) -> &mut Self {
        self.glow = color.to_vec3();
        self
    }

    /// Casts no shadow, which saves work for a floor. Shadows still fall on it.
    pub fn no_shadow(&mut self) -> &mut Self {
        self.casts_shadow = false;
        self
    }
}
