//! How a model's nodes move.

use glam::{Mat4, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// The nodes that a model's clips move, and those clips.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// The nodes that move, each after its parent.
    pub joints: Vec<Joint>,
    /// The instances that are at or below a joint.
    pub attachments: Vec<Attachment>,
    /// The file's animations, in its order.
    pub clips: Vec<Clip>,
}

/// A node that some clip moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The nearest joint above it.
    pub parent: Option<usize>,
    /// The product of the fixed nodes between it and that joint, or the top of the scene.
    pub offset: Mat4,
    /// The node's own translation, which holds where no channel replaces it.
    pub translation: Vec3,
    /// Its own rotation.
    pub rotation: Quat,
    /// Its own scale.
    pub scale: Vec3,
}

/// Says which joint an instance follows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// An index into [`Model::instances`](crate::Model::instances).
    pub instance: usize,
    /// An index into [`Animation::joints`].
    pub joint: usize,
    /// From the mesh's space to the joint's.
    pub transform: Mat4,
}

/// One animation of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// Empty if the file gave none.
    pub name: String,
    /// Those that move nodes of the scene. Morph weights are left out.
    pub channels: Vec<Channel>,
}

/// The keys of one property of one joint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    /// An index into [`Animation::joints`].
    pub joint: usize,
    /// What the values are.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// At least one time in seconds. None is negative, or earlier than the one before it.
    #[serde(with = "tactus_helpers::plain")]
    pub times: Vec<f32>,
    /// One for each time, or for a cubic spline three: in-tangent, value and out-tangent.
    #[serde(with = "tactus_helpers::plain")]
    pub values: Vec<Vec4>,
}

/// What a channel replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// The first three components.
    Translation,
    /// A quaternion, perhaps not of unit length.
    Rotation,
    /// The first three components.
    Scale,
}

/// How a channel gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interpolation {
    /// In a jump.
    Step,
    /// At an even pace.
    Linear,
    /// Along a Hermite curve.
    CubicSpline,
}
