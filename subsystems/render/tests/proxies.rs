//! Proxies, extraction and early static culling, which need no GPU.

mod support;

use glam::{Mat4, UVec2, Vec3, uvec2, vec3};
use tactus_jobs::{Jobs, chunks};
use tactus_render::*;

const SIZE: UVec2 = uvec2(1280, 720);

fn cube() -> ModelId {
    support::lasting(Shape::cuboid(Vec3::ONE, Color::WHITE))
}

fn at(x: f32, z: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, 0.0, z))
}

fn stats(scene: &Scene) -> PacketStats {
    let mut packet = FramePacket::default();
    prepare(scene, SIZE, &mut packet);
    packet.stats()
}

/// Ten thousand tiles in 625 cells, seen from above.
fn field() -> Scene {
    let (mut scene, cube) = (Scene::default(), cube());
    scene.camera = Camera::new(vec3(0.0, 40.0, 20.0), Vec3::ZERO);
    for i in 0..10_000 {
        scene.add_static(cube, at((i % 100 * 4 - 190) as f32, (i / 100 * 4 - 190) as f32));
    }
    scene
}

#[test]
fn proxies_outlast_clear_and_their_ids_go_stale_at_removal() {
    for add in [Scene::add_proxy, Scene::add_static] {
        let (mut scene, cube) = (Scene::default(), cube());
        let [first, second, third] = [1.0, 2.0, 3.0].map(|x| add(&mut scene, cube, at(x, 0.0)));
        scene.clear();
        assert_eq!(stats(&scene).visible, 3);

        assert!(scene.remove_proxy(first).is_some());
        let fourth = add(&mut scene, cube, at(4.0, 0.0));
        assert!(scene.proxy(first).is_none() && scene.remove_proxy(first).is_none());
        scene.proxy(third).unwrap().no_shadow();
        assert_eq!((stats(&scene).visible, stats(&scene).shadow_casters), (3, 2));

        scene.proxy(second).unwrap().hidden(true);
        scene.proxy(fourth).unwrap().place(Mat4::NAN);
        assert_eq!((stats(&scene).visible, stats(&scene).shadow_casters), (1, 0));
        scene.proxy(third).unwrap().place(at(900.0, 0.0));
        assert_eq!(stats(&scene).visible, 0);
        assert!(Scene::default().proxy(third).is_none());
    }
}

#[test]
fn static_proxies_are_culled_by_cell() {
    let stats = stats(&field());
    assert!((9..60).contains(&stats.static_cells), "{stats:?}");
    assert_eq!(stats.visible, stats.static_cells * 16);
}

#[test]
fn an_early_cull_is_used_only_while_it_covers_the_frame() {
    let (field, cube) = (field(), cube());
    let pan = |scene: &mut Scene, x| {
        scene.camera.eye.x += x;
        scene.camera.target.x += x;
    };
    let reused_after = |change: &dyn Fn(&mut Scene)| {
        let (mut scene, mut packet) = (field.clone(), FramePacket::default());
        cull_static(&scene, SIZE, &mut packet);
        change(&mut scene);
        prepare(&scene, SIZE, &mut packet);
        assert_eq!(PacketStats { static_cull_reused: false, ..packet.stats() }, stats(&scene));
        packet.stats().static_cull_reused
    };
    assert!(reused_after(&|_| {}));
    assert!(reused_after(&|scene| pan(scene, 3.0)));
    assert!(reused_after(&|scene| scene.camera.target.x += 2.0));
    assert!(reused_after(&|scene| _ = scene.add_proxy(cube, Mat4::IDENTITY)));
    assert!(!reused_after(&|scene| pan(scene, 60.0)));
    assert!(!reused_after(&|scene| scene.camera.target.z -= 40.0));
    assert!(!reused_after(&|scene| scene.camera.fov *= 1.5));
    assert!(!reused_after(&|scene| scene.shadow_volume.max.x += 90.0));
    assert!(!reused_after(&|scene| _ = scene.add_static(cube, Mat4::IDENTITY)));
}

#[test]
fn extraction_gives_what_drawing_in_turn_gives_at_any_worker_count() {
    let (models, numbers) = ([cube(), cube(), cube()], Vec::from_iter(0..70_000));
    let place = |i: usize| at((i % 300) as f32 * 0.2 - 30.0, (i / 300) as f32 * -0.2);
    let mut scene = Scene::default();
    numbers.iter().for_each(|&i| _ = scene.draw(models[i % 3], place(i)));
    let expected = stats(&scene);
    assert!(expected.batches == 6 && (10_000..70_000).contains(&expected.visible));

    for workers in [0, 1, 5] {
        Jobs::with_workers(workers).unwrap().frame(|| {
            scene.clear();
            scene.extract(0..3, |_, _| {});
            for half in numbers.chunks(35_000) {
                scene.extract(chunks(half, 100 + workers * 900), |page, out| {
                    page.iter().for_each(|&i| _ = out.draw(models[i % 3], place(i)));
                });
            }
            assert_eq!(stats(&scene), expected);
        });
    }
    scene.clear();
    assert_eq!(stats(&scene).visible, 0);
}

#[test]
fn a_game_can_ask_what_the_views_may_see() {
    let scene = Scene::default();
    let view = scene.camera.frustum(16.0 / 9.0);
    assert!(view.may_see_sphere(Vec3::ZERO, 0.1));
    assert_eq!([20.0, 30.0].map(|r| view.may_see_sphere(Vec3::X * 40.0, r)), [false, true]);
    assert!(!view.may_see_sphere(Vec3::NAN, 1.0));
    let behind = Vec3::Z * 20.0;
    assert!(
        !view.may_see_sphere(behind, 1.0) && scene.shadow_frustum().may_see_sphere(behind, 1.0)
    );
}
