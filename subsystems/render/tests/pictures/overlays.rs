//! Particles, decals and the HUD.

use glam::{Mat4, Vec2, Vec3, uvec2, vec2, vec3};
use tactus_render::*;

use crate::studio::*;

#[test]
fn smoke_hides_fire_adds_and_walls_hide_both() {
    in_studio(|studio| {
        let wall = studio.upload(Shape::cuboid(Vec3::ONE, BLUE));
        studio.scene.draw(wall, Mat4::from_translation(vec3(0.0, 0.0, 3.0)));
        for (x, additive) in [(-3.0, 0.0), (0.0, 1.0), (3.0, 1.0)] {
            let near = studio.scene.particle(vec3(x, 0.0, 0.1), 1.0, RED);
            near.look(Look::Disc).additive(additive);
            studio.scene.particle(vec3(x, 0.0, 0.0), 1.0, GREEN).look(Look::Puff);
        }
        let photo = studio.shoot();
        assert_eq!([-3.0, 0.0, 3.0].map(|x| hue(photo.at(x, 0.0, 0.0))), ["r", "b", "rg"]);
    });
}

#[test]
fn a_ring_lies_on_the_ground() {
    in_studio(|studio| {
        let floor = studio.upload(Shape::cuboid(vec3(40.0, 1.0, 40.0), BLUE));
        studio.scene.camera = Camera::new(vec3(0.0, 6.0, 8.0), Vec3::ZERO);
        studio.scene.draw(floor, Mat4::from_translation(Vec3::Y * -0.5));
        studio.scene.decal(Vec3::ZERO, 3.0, RED).look(Look::Ring(0.25));
        let photo = studio.shoot();
        let along_z = [-3.5, -2.6, 0.0, 2.6, 3.3].map(|z| hue(photo.at(0.0, 0.0, z)));
        assert_eq!(along_z, ["b", "r", "b", "r", "b"]);
    });
}

#[test]
fn text_keeps_its_place_at_any_resolution() {
    in_studio(|studio| {
        studio.scene.text(Anchor::BOTTOM_RIGHT, vec2(-128.0, -72.0), "HELLO").size(144.0).bold();
        let [min, max] = studio.shoot().bright_area();
        assert!(max.abs_diff_eq(vec2(0.89, 0.85), 0.02), "{max}");
        assert!(min.abs_diff_eq(vec2(0.56, 0.7), 0.04), "{min}");
        let [large_min, large_max] = studio.shoot_at(SIZE * 3).bright_area();
        assert!(min.abs_diff_eq(large_min, 0.01) && max.abs_diff_eq(large_max, 0.01));
    });
}

#[test]
fn panels_have_exact_colours_round_corners_and_cover_what_came_before() {
    in_studio(|studio| {
        let scene = &mut studio.scene;
        scene.text(Anchor::LEFT, vec2(200.0, 0.0), "hidden").size(80.0);
        let size = vec2(640.0, 720.0);
        scene.panel(Anchor::LEFT, Vec2::ZERO, size).color(Color::hex(0x204060)).radius(100.0);
        scene.label(Vec3::X * 4.0, "O").size(200.0).bold();
        let photo = studio.shoot();
        assert_eq!(photo.on_screen(vec2(0.25, 0.5)), [0x20, 0x40, 0x60]);
        assert_eq!(photo.on_screen(vec2(0.005, 0.005)), [0; 3]);
        assert_eq!(photo.at(4.0, 0.0, 0.0), [0; 3], "the hole of the O");
        let [min, max] = photo.bright_area();
        assert!(min.midpoint(max).abs_diff_eq(vec2(0.77, 0.5), 0.02), "{min} {max}");
    });
}

#[test]
fn nonsense_draws_without_error_and_leaves_no_trace() {
    in_studio(|studio| {
        let ball = studio.upload(Shape::sphere(1.0, RED));
        studio.scene.draw(ball, Mat4::IDENTITY);
        let (sane, before) = (studio.scene.clone(), studio.shoot());
        let every_script: String = ('\0'..'\u{2700}').chain(['樽', '💥', char::MAX]).collect();
        for number in [0.0, -1.0, 1e30, f32::INFINITY, f32::NAN] {
            let (scene, point) = (&mut studio.scene, Vec3::splat(number));
            scene.draw(ball, Mat4::from_scale(point)).tint(RED * number);
            scene.light(point, number, RED * number);
            scene.particle(Vec3::ZERO, number, RED).stretch(point).look(Look::Ring(number));
            scene.text(Anchor::CENTER, Vec2::ZERO, &every_script).size(number);
            scene.panel(Anchor::TOP, Vec2::ZERO, Vec2::splat(number)).radius(number);
            studio.shoot_at(uvec2(33, 1));
            studio.scene.camera = Camera { eye: point, target: point, fov: number };
            studio.scene.sun.direction = point;
            studio.scene.shadow_volume = Aabb::new(point, point);
            studio.shoot_at(uvec2(1, 33));
            studio.scene = sane.clone();
        }
        assert!(studio.shoot().pixels == before.pixels);
    });
}
