//! Instances, textures and alpha modes.

use glam::{Mat4, Vec2, Vec3, vec3};
use tactus_jobs::Jobs;
use tactus_render::*;

use crate::studio::*;

/// A square from -2 to 2 that faces +Z, with texture coordinates from 0 to `repeats`.
fn card(material: Material, image: Option<Image>, repeats: f32) -> ModelData {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let primitive = Primitive {
        positions: corners.map(|[u, v]| vec3(u * 4.0 - 2.0, 2.0 - v * 4.0, 0.0)).into(),
        normals: vec![Vec3::Z; 4],
        uvs: corners.map(|uv| Vec2::from(uv) * repeats).into(),
        indices: vec![0, 1, 2, 0, 2, 3],
        ..Default::default()
    };
    ModelData {
        meshes: vec![Mesh { primitives: vec![primitive] }],
        instances: vec![MeshInstance { mesh: 0, transform: Mat4::IDENTITY }],
        materials: vec![material],
        images: image.into_iter().collect(),
        ..Default::default()
    }
}

fn textured(wrap: Wrap) -> Material {
    let texture = Texture { image: 0, wrap: [wrap; 2], filter: Filter::Nearest };
    Material { texture: Some(texture), ..Default::default() }
}

fn shoot_alone(studio: &mut Studio, data: ModelData, transform: Mat4) -> Photo {
    let model = studio.upload(data);
    studio.scene.clear();
    studio.scene.draw(model, transform);
    studio.shoot()
}

#[test]
fn a_texture_shows_upright_and_wraps_as_asked() {
    in_studio(|studio| {
        let image = Image::from_fn(2, 2, |x, y| [[RED, GREEN], [BLUE; 2]][y as usize][x as usize]);
        for (wrap, top_row) in [
            (Wrap::Repeat, ["r", "g", "r", "g"]),
            (Wrap::Mirror, ["r", "g", "g", "r"]),
            (Wrap::Clamp, ["r", "g", "g", "g"]),
        ] {
            let data = card(textured(wrap), Some(image.clone()), 2.0);
            let photo = shoot_alone(studio, data, Mat4::IDENTITY);
            assert_eq!([-1.5, -0.5, 0.5, 1.5].map(|x| hue(photo.at(x, 1.5, 0.0))), top_row);
            assert_eq!(hue(photo.at(-1.5, 0.5, 0.0)), "b");
        }
    });
}

#[test]
fn a_texture_wider_than_any_device_allows_is_scaled_down_and_averaged() {
    in_studio(|studio| {
        let image = Image::from_fn(1 << 17, 1, |x, _| if x % 2 == 0 { RED } else { GREEN });
        let data = card(textured(Wrap::Repeat), Some(image), 1.0);
        assert_eq!(hue(shoot_alone(studio, data, Mat4::IDENTITY).at(0.0, 0.0, 0.0)), "rg");
    });
}

#[test]
fn mirroring_keeps_the_front_lit_and_only_double_sided_backs_show() {
    in_studio(|studio| {
        studio.scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
        studio.scene.sun = Sun { direction: Vec3::NEG_Z, color: Color::WHITE };
        let (same, mirror) = (Mat4::IDENTITY, Mat4::from_scale(vec3(-1.0, 0.5, 3.0)));
        let turned = Mat4::from_rotation_y(3.0);
        for (in_model, in_scene, double_sided, expected) in [
            (same, mirror, false, "rgb"),
            (mirror, same, false, "rgb"),
            (mirror, mirror, false, "rgb"),
            (same, turned, false, ""),
            (same, turned, true, "rgb"),
            (mirror, turned, true, "rgb"),
        ] {
            let mut data = card(Material { double_sided, ..Default::default() }, None, 1.0);
            data.instances[0].transform = in_model;
            assert_eq!(hue(shoot_alone(studio, data, in_scene).at(0.0, 0.0, 0.0)), expected);
        }
    });
}

#[test]
fn a_mask_cuts_the_surface_and_its_shadow() {
    in_studio(|studio| {
        let image = Image::from_fn(1, 2, |_, y| RED.alpha([0.4, 0.6][y as usize]));
        let material = Material { alpha_mode: AlphaMode::Mask(0.5), ..textured(Wrap::Clamp) };
        let fence = studio.upload(card(material, Some(image), 1.0));
        let wall = studio.upload(Shape::cuboid(vec3(20.0, 20.0, 0.1), GREEN));
        studio.scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
        studio.scene.sun = Sun { direction: vec3(1.0, 0.0, -1.0), color: Color::WHITE };
        studio.scene.draw(fence, Mat4::IDENTITY);
        studio.scene.draw(wall, Mat4::from_translation(Vec3::Z * -6.0));
        let photo = studio.shoot();
        assert_eq!([1.0, -1.0].map(|y| hue(photo.at(0.0, y, 0.0))), ["g", "r"]);
        assert_eq!([1.0, -1.0].map(|y| hue(photo.at(6.0, y, -6.0))), ["g", ""]);
    });
}

#[test]
fn blended_instances_cover_one_another_by_distance() {
    in_studio(|studio| {
        let base_color = Color::WHITE.alpha(0.7);
        let material = Material { base_color, alpha_mode: AlphaMode::Blend, ..Default::default() };
        let glass = studio.upload(card(material, None, 1.0));
        studio.scene.draw(glass, Mat4::from_translation(Vec3::Z)).tint(RED);
        studio.scene.draw(glass, Mat4::IDENTITY).tint(BLUE);
        let [red, _, blue] = studio.shoot().at(0.0, 0.0, 0.0);
        assert!(red > blue + 40 && blue > 90, "{red} {blue}");
    });
}

#[test]
fn each_instance_has_its_own_tint_and_absent_models_are_skipped() {
    in_studio(|studio| {
        let ball = || Shape::sphere(0.8, Color::WHITE);
        let absent = studio.slot().id();
        let (first, second) = (studio.upload(ball()), studio.upload(ball()));
        let empty = studio.upload(ModelData::default());
        let places = [-5.0, -3.0, -1.0, 1.0, 3.0];
        for ((model, tint), x) in
            [(second, RED), (absent, RED), (first, GREEN), (empty, RED), (second, BLUE)]
                .into_iter()
                .zip(places)
        {
            studio.scene.draw(model, Mat4::from_translation(Vec3::X * x)).tint(tint);
        }
        let photo = studio.shoot();
        assert_eq!(places.map(|x| hue(photo.at(x, 0.0, 0.0))), ["r", "", "g", "", "b"]);
    });
}

#[test]
fn a_crowd_looks_the_same_when_workers_prepare_it() {
    let jobs = Jobs::new().unwrap();
    in_studio(|studio| {
        let cube = studio.upload(Shape::cuboid(Vec3::splat(0.1), Color::WHITE));
        for i in 0..6000 {
            let position = vec3((i % 100) as f32 - 50.0, (i / 100) as f32 - 30.0, 0.0) * 0.15;
            studio
                .scene
                .draw(cube, Mat4::from_translation(position))
                .tint([RED, GREEN, BLUE][i % 3]);
        }
        let alone = studio.shoot();
        assert_eq!(hue(alone.at(0.0, 0.0, 0.0)), "b");
        assert!(jobs.frame(|| studio.shoot()).pixels == alone.pixels);
    });
}

#[test]
fn a_metallic_roughness_map_scales_the_factors_by_its_linear_bytes() {
    in_studio(|studio| {
        studio.scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
        studio.scene.sun = Sun { direction: vec3(0.5, 0.0, -1.0), color: Color::WHITE * 0.5 };
        let texels = [[255, 128, 255, 255], [0, 204, 128, 0]];
        let image = Image { width: 2, height: 1, rgba: texels.concat() };
        let metallic_roughness_texture = textured(Wrap::Clamp).texture;
        let plain = Material { metallic: 1.0, roughness: 0.9, ..Default::default() };
        let data = card(Material { metallic_roughness_texture, ..plain }, Some(image), 1.0);
        let mapped = shoot_alone(studio, data, Mat4::IDENTITY);
        assert!(mapped.at(-1.0, 0.0, 0.0)[0].abs_diff(mapped.at(1.0, 0.0, 0.0)[0]) > 10);

        for (x, [_, green, blue, _]) in [-1.0, 1.0].into_iter().zip(texels) {
            let [metallic, roughness] = [f32::from(blue) / 255.0, 0.9 * f32::from(green) / 255.0];
            let data = card(Material { metallic, roughness, ..plain }, None, 1.0);
            let expected = shoot_alone(studio, data, Mat4::IDENTITY).at(x, 0.0, 0.0);
            assert!(mapped.at(x, 0.0, 0.0)[0].abs_diff(expected[0]) <= 1, "at {x}");
        }
    });
}

#[test]
fn an_emissive_map_says_where_a_surface_glows() {
    in_studio(|studio| {
        studio.scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
        let image = Image::from_fn(2, 1, |x, _| [Color::WHITE, BLUE][x as usize]);
        let emissive_texture = textured(Wrap::Clamp).texture;
        let material = Material { emissive: RED, emissive_texture, ..Default::default() };
        let photo = shoot_alone(studio, card(material, Some(image), 1.0), Mat4::IDENTITY);
        assert_eq!([-1.0, 1.0].map(|x| hue(photo.at(x, 0.0, 0.0))), ["r", ""]);
    });
}
