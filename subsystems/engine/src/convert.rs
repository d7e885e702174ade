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
        ..Default::default()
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
        emissive: material.emissive.into(),
        alpha_mode: match material.alpha_mode {
            from::AlphaMode::Opaque => to::AlphaMode::Opaque,
            from::AlphaMode::Mask { cutoff } => to::AlphaMode::Mask(cutoff),
            from::AlphaMode::Blend => to::AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        ..Default::default()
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
