//! Building models from shapes and from plain data.

use glam::{Mat4, Vec3, vec3};
use tactus_render::{
    Aabb, Color, Image, MeshInstance, Model, ModelData, ModelError, Primitive, Shape,
};

fn cube() -> Shape {
    Shape::cuboid(Vec3::ONE, Color::WHITE)
}

/// The volume that `shape` encloses, after checking that its normals agree with its winding.
fn volume(shape: Shape) -> f32 {
    let data = ModelData::from(shape);
    let Primitive { positions, normals, indices, .. } = &data.meshes[0].primitives[0];
    let cone_to_origin = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|i| positions[i as usize]);
        let front = (b - a).cross(c - a).normalize();
        assert!(triangle.iter().all(|&i| front.dot(normals[i as usize]) > 0.8));
        a.dot(b.cross(c)) / 6.0
    };
    indices.as_chunks().0.iter().map(cone_to_origin).sum()
}

#[test]
fn solids_are_closed_and_face_outward_even_when_mirrored() {
    let mirror = Mat4::from_scale(vec3(-2.0, 1.0, 1.0));
    let cone = [(0.0, 0.0), (1.0, 0.0), (1.0, 0.0), (0.0, 3.0)].map(|(r, y)| (r, y, Color::WHITE));
    for (shape, expected) in [
        (Shape::cuboid(vec3(1.0, 2.0, 3.0), Color::WHITE), 6.0),
        (Shape::cylinder(1.0, 2.0, Color::WHITE), 6.1),
        (Shape::sphere(1.0, Color::WHITE), 3.9),
        (Shape::lathe(64, &cone), 3.1),
        (cube().with(cube().at(Vec3::X * 3.0)), 2.0),
    ] {
        assert!((volume(shape.clone().at(Vec3::ONE)) - expected).abs() < 0.05, "{expected}");
        assert!((volume(shape.transformed(mirror)) - 2.0 * expected).abs() < 0.1, "{expected}");
    }
}

#[test]
fn shapes_share_a_primitive_only_when_they_share_a_material() {
    let shape = cube().with(cube().glow(Color::WHITE)).with(cube());
    let data = ModelData::from(shape);
    let counts: Vec<_> = data.meshes[0].primitives.iter().map(|p| p.indices.len()).collect();
    assert_eq!(counts, [72, 36]);
}

#[test]
fn bounds_cover_every_instance() {
    let mut data = ModelData::from(cube());
    let transform = Mat4::from_translation(Vec3::X * 10.0) * Mat4::from_scale(vec3(-2.0, 4.0, 1.0));
    data.instances.push(MeshInstance { mesh: 0, transform });
    let expected = Aabb::new(vec3(-0.5, -2.0, -0.5), vec3(11.0, 2.0, 0.5));
    assert_eq!(Model::new(data).unwrap().bounds(), expected);
}

#[test]
fn malformed_data_is_an_error_that_names_the_fault() {
    fn error(damage: impl FnOnce(&mut ModelData)) -> ModelError {
        let mut data = cube().tiled(Image::from_fn(2, 2, |_, _| Color::WHITE), 1.0).into();
        damage(&mut data);
        Model::new(data).unwrap_err()
    }
    fn in_primitive(damage: impl FnOnce(&mut Primitive)) -> ModelError {
        error(|data| damage(&mut data.meshes[0].primitives[0]))
    }
    let missing = |what, index, count| ModelError::Missing { what, index, count };

    assert_eq!(error(|data| data.instances[0].mesh = 3), missing("mesh", 3, 1));
    assert_eq!(error(|data| data.materials.clear()), missing("material", 0, 0));
    assert_eq!(error(|data| data.images.clear()), missing("image", 0, 0));
    assert_eq!(error(|data| data.images[0].width = u32::MAX), ModelError::MalformedImage(0));
    assert_eq!(error(|data| data.instances[0].transform = Mat4::NAN), ModelError::NotFinite);
    assert_eq!(in_primitive(|p| p.indices[5] = 24), missing("vertex", 24, 24));
    assert_eq!(in_primitive(|p| p.indices.push(0)), ModelError::PartialTriangle(37));
    assert_eq!(in_primitive(|p| p.positions[1][2] = f32::INFINITY), ModelError::NotFinite);
    let message = in_primitive(|p| p.normals.truncate(2)).to_string();
    assert_eq!(message, "a primitive has 24 positions but 2 normals");
}
