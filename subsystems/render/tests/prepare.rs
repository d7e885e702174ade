//! Culling, batching and layout, which need no GPU.

mod support;

use glam::{Mat4, Vec2, Vec3, uvec2, vec3};
use tactus_render::*;

fn cube() -> ModelId {
    support::lasting(Shape::cuboid(Vec3::ONE, Color::WHITE))
}

fn stats(scene: &Scene) -> PacketStats {
    let mut packet = FramePacket::default();
    prepare(scene, uvec2(1280, 720), &mut packet);
    packet.stats()
}

#[test]
fn the_camera_and_the_sun_cull_apart() {
    let cube = cube();
    let seen = |position, scale| {
        let mut scene = Scene::default();
        scene.draw(cube, Mat4::from_translation(position) * Mat4::from_scale(Vec3::splat(scale)));
        (stats(&scene).visible, stats(&scene).shadow_casters)
    };
    assert_eq!(seen(Vec3::ZERO, 1.0), (1, 1));
    assert_eq!(seen(vec3(0.0, 0.0, 20.0), 1.0), (0, 1), "behind the camera");
    assert_eq!(seen(vec3(0.0, -450.0, -900.0), 1.0), (1, 0), "beyond the shadows");
    assert_eq!(seen(vec3(900.0, 0.0, 0.0), 1.0), (0, 0));
    assert_eq!(seen(vec3(900.0, 0.0, 0.0), 1800.0), (1, 1), "large enough to reach in");
    assert_eq!(seen(-Sun::default().direction * 70.0, 1.0), (0, 1), "between sun and volume");
    assert_eq!(seen(Vec3::NAN, 1.0), (0, 0));
}

#[test]
fn instances_batch_by_model_and_handedness_in_any_order() {
    let models = [cube(), cube()];
    let mut scene = Scene::default();
    for i in 0..4000 {
        let handedness = if i % 4 == 0 { -1.0 } else { 1.0 };
        scene.draw(models[i % 2], Mat4::from_scale(vec3(handedness, 1.0, 1.0))).no_shadow();
    }
    assert_eq!(stats(&scene), PacketStats { visible: 4000, batches: 3, ..Default::default() });
}

#[test]
fn only_sprites_and_glyphs_that_can_show_are_kept() {
    let mut scene = Scene::default();
    scene.particle(Vec3::ZERO, 1.0, Color::WHITE);
    scene.decal(Vec3::ZERO, 1.0, Color::WHITE);
    scene.particle(Vec3::X * 50.0, 1.0, Color::WHITE).stretch(Vec3::X * 50.0);
    scene.particle(Vec3::X * 50.0, 1.0, Color::WHITE);
    scene.particle(Vec3::NAN, 1.0, Color::WHITE);
    scene.particle(Vec3::ZERO, 0.0, Color::WHITE);
    scene.particle(Vec3::ZERO, 1.0, Color::WHITE.alpha(0.0));
    scene.text(Anchor::CENTER, Vec2::ZERO, "a b\r\nc").no_shadow();
    scene.label(Vec3::Z * 50.0, "behind the camera");
    assert_eq!((stats(&scene).sprites, stats(&scene).hud_quads), (3, 3));

    scene.text(Anchor::LEFT, Vec2::ZERO, "x".repeat(100_000));
    assert!((100..400).contains(&stats(&scene).hud_quads));
}

#[test]
fn a_reused_packet_keeps_nothing_of_its_last_frame() {
    let (mut scene, mut packet) = (Scene::default(), FramePacket::default());
    scene.draw(cube(), Mat4::IDENTITY);
    scene.light(Vec3::ZERO, 1.0, Color::WHITE);
    scene.particle(Vec3::ZERO, 1.0, Color::WHITE);
    scene.text(Anchor::TOP, Vec2::ZERO, 7);
    prepare(&scene, uvec2(640, 360), &mut packet);
    let full = PacketStats {
        visible: 1,
        shadow_casters: 1,
        batches: 2,
        lights: 1,
        sprites: 1,
        hud_quads: 2,
        ..Default::default()
    };
    assert_eq!(packet.stats(), full);

    scene.clear();
    prepare(&scene, uvec2(0, 0), &mut packet);
    assert_eq!(packet.stats(), PacketStats::default());
}
