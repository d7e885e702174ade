//! Moves a decoded model into the renderer's terms. The two crates know nothing of each other.

use {tactus_assets as from, tactus_render as to};

pub(crate) fn model(model: from::Model) -> to::ModelData {
    let mesh = |mesh: from::Mesh| to::Mesh { primitives: each(mesh.primitives, primitive) };
    to::ModelData {
        meshes: each(model.meshes, mesh),
        instances: each(model.instances, |from::Instance { mesh, transform }| to::MeshInstance {
            mesh,
            transform,
        }),
        materials: each(model.materials, material),
        images: each(model.images, |from::Image { width, height, pixels }| to::Image {
            width,
            height,
            rgba: pixels,
        }),
        animation: animation(model.animation),
    }
}

fn each<A, B>(items: Vec<A>, convert: impl Fn(A) -> B) -> Vec<B> {
    items.into_iter().map(convert).collect()
}

fn primitive(primitive: from::Primitive) -> to::Primitive {
    let from::Primitive { positions, normals, uvs, colors, indices, material } = primitive;
    to::Primitive { positions, normals, uvs, colors, indices, material }
}

fn material(material: from::Material) -> to::Material {
    to::Material {
        base_color: material.base_color.into(),
        texture: material.texture.map(texture),
        metallic: material.metallic,
        roughness: material.roughness,
        metallic_roughness_texture: material.metallic_roughness_texture.map(texture),
        emissive: material.emissive.into(),
        emissive_texture: material.emissive_texture.map(texture),
        alpha_mode: match material.alpha_mode {
            from::AlphaMode::Opaque => to::AlphaMode::Opaque,
            from::AlphaMode::Mask { cutoff } => to::AlphaMode::Mask(cutoff),
            from::AlphaMode::Blend => to::AlphaMode::Blend,
        },
        double_sided: material.double_sided,
    }
}

fn texture(texture: from::Texture) -> to::Texture {
    to::Texture {
        image: texture.image,
        wrap: [texture.wrap_u, texture.wrap_v].map(|wrap| match wrap {
            from::Wrap::Repeat => to::Wrap::Repeat,
            from::Wrap::Mirror => to::Wrap::Mirror,
            from::Wrap::Clamp => to::Wrap::Clamp,
        }),
        filter: match texture.filter {
            from::Filter::Nearest => to::Filter::Nearest,
            from::Filter::Linear => to::Filter::Linear,
        },
    }
}

fn animation(animation: from::Animation) -> to::Animation {
    let joint = |from::Joint { parent, offset, translation, rotation, scale }| to::Joint {
        parent,
        offset,
        translation,
        rotation,
        scale,
    };
    let attachment = |from::Attachment { instance, joint, transform }| to::Attachment {
        instance,
        joint,
        transform,
    };
    let clip = |from::Clip { name, channels }| to::AnimationClip {
        name,
        channels: each(channels, channel),
    };
    to::Animation {
        joints: each(animation.joints, joint),
        attachments: each(animation.attachments, attachment),
        clips: each(animation.clips, clip),
    }
}

fn channel(channel: from::Channel) -> to::Channel {
    to::Channel {
        joint: channel.joint,
        property: match channel.property {
            from::Property::Translation => to::Property::Translation,
            from::Property::Rotation => to::Property::Rotation,
            from::Property::Scale => to::Property::Scale,
        },
        interpolation: match channel.interpolation {
            from::Interpolation::Step => to::Interpolation::Step,
            from::Interpolation::Linear => to::Interpolation::Linear,
            from::Interpolation::CubicSpline => to::Interpolation::CubicSpline,
        },
        times: channel.times,
        values: channel.values,
    }
}
