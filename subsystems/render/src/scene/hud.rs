//! Text and panels over the picture.

use std::ops::Range;

use glam::{Vec2, Vec3, vec2};

use crate::Color;

/// A point on the screen or on a widget, from (0, 0) at its top left to (1, 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor(pub Vec2);

impl Anchor {
    /// The top left corner.
    pub const TOP_LEFT: Self = Self(vec2(0.0, 0.0));
    /// The middle of the top edge.
    pub const TOP: Self = Self(vec2(0.5, 0.0));
    /// The top right corner.
    pub const TOP_RIGHT: Self = Self(vec2(1.0, 0.0));
    /// The middle of the left edge.
    pub const LEFT: Self = Self(vec2(0.0, 0.5));
    /// The middle.
    pub const CENTER: Self = Self(vec2(0.5, 0.5));
    /// The middle of the right edge.
    pub const RIGHT: Self = Self(vec2(1.0, 0.5));
    /// The bottom left corner.
    pub const BOTTOM_LEFT: Self = Self(vec2(0.0, 1.0));
    /// The middle of the bottom edge.
    pub const BOTTOM: Self = Self(vec2(0.5, 1.0));
    /// The bottom right corner.
    pub const BOTTOM_RIGHT: Self = Self(vec2(1.0, 1.0));
}

/// What a widget is attached to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pin {
    Screen { anchor: Anchor, offset: Vec2 },
    World(Vec3),
}

#[derive(Clone, Debug)]
pub(crate) enum Widget {
    Text(Text),
    Panel(Panel),
}

/// Lines of text on the HUD: white, 20 units high, with a shadow.
#[derive(Clone, Debug)]
pub struct Text {
    pub(crate) pin: Pin,
    pub(crate) align: Anchor,
    /// Its place in the scene's strings.
    pub(crate) bytes: Range<usize>,
    pub(crate) size: f32,
    pub(crate) color: Color,
    pub(crate) bold: bool,
    pub(crate) shadow: bool,
}

impl Text {
    pub(super) fn new(pin: Pin, align: Anchor, bytes: Range<usize>) -> Self {
        Self { pin, align, bytes, size: 20.0, color: Color::WHITE, bold: false, shadow: true }
    }

    /// Sets the font size in HUD units. A line is 1.25 times as high.
    pub fn size(&mut self, units: f32) -> &mut Self {
        self.size = units;
        self
    }

    /// Sets the colour, which is shown exactly. Its alpha fades the shadow too.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Chooses which point of the text lies at its position. By default it is the same as the
    /// anchor, so that text in a corner stays on the screen.
    pub fn align(&mut self, point: Anchor) -> &mut Self {
        self.align = point;
        self
    }

    /// Thickens the strokes.
    pub fn bold(&mut self) -> &mut Self {
        self.bold = true;
        self
    }

    /// Leaves out the dark shadow that keeps text legible on any background.
    pub fn no_shadow(&mut self) -> &mut Self {
        self.shadow = false;
        self
    }
}

/// A rounded rectangle on the HUD: dark and translucent.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) pin: Pin,
    pub(crate) align: Anchor,
    pub(crate) size: Vec2,
    pub(crate) color: Color,
    pub(crate) radius: f32,
}

impl Panel {
    pub(super) fn new(pin: Pin, align: Anchor, size: Vec2) -> Self {
        Self { pin, align, size, color: Color::hex(0x0c0e14).alpha(0.75), radius: 10.0 }
    }

    /// Sets the colour and opacity.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Sets the radius of the corners in HUD units. A large one makes a pill or a circle.
    pub fn radius(&mut self, units: f32) -> &mut Self {
        self.radius = units;
        self
    }

    /// Chooses which point of the panel lies at its position, as [`Text::align`] does.
    pub fn align(&mut self, point: Anchor) -> &mut Self {
        self.align = point;
        self
    }
}
