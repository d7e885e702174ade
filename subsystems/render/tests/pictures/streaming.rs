//! Models and pipelines that arrive while frames are drawn, and a device that is lost meanwhile.

use std::time::Duration;

use glam::{Mat4, UVec2, Vec3, vec3};
use tactus_gpu::{GpuError, GpuSettings};
use tactus_render::*;

use crate::studio::*;

/// Once a frame has been drawn, uploads get nothing but what frames grant.
const PACED: GpuSettings =
    GpuSettings { upload_budget: 1 << 16, idle_after: Duration::from_secs(3600) };

fn at(x: f32) -> Mat4 {
    Mat4::from_translation(Vec3::X * x)
}

fn cube(color: Color) -> Shape {
    Shape::cuboid(Vec3::ONE, color)
}

/// A wall with a megabyte of stripes, which are blurred in every mipmap but the first.
fn striped(a: Color, b: Color) -> Model {
    let image = Image::from_fn(1024, 256, |x, _| if x % 2 == 0 { a } else { b });
    let mut data =
        ModelData::from(Shape::cuboid(vec3(4.0, 4.0, 0.1), Color::WHITE).tiled(image, 1024.0));
    data.materials[0].texture.as_mut().unwrap().filter = Filter::Nearest;
    Model::new(data).unwrap()
}

/// The hues along the middle of the wall, each once.
fn hues(photo: &Photo) -> String {
    let mut hues = Vec::from_iter((-15..15).map(|x| hue(photo.at(x as f32 * 0.1, 0.0, 0.0))));
    hues.sort();
    hues.dedup();
    hues.join(" ")
}

/// What the frames show until `is_over`, and once after, without repeats.
fn film(studio: &Studio, is_over: impl Fn() -> bool) -> Vec<String> {
    let mut shots = Vec::new();
    while !is_over() {
        assert!(shots.len() < 1000, "{shots:?}");
        shots.push(hues(&studio.snap()));
    }
    shots.push(hues(&studio.snap()));
    shots.dedup();
    shots
}

/// A slot with a blue placeholder, drawn as a static proxy.
fn wall_slot(studio: &mut Studio) -> ModelSlot {
    let slot = studio.slot();
    slot.set_placeholder(studio.upload(Shape::cuboid(vec3(4.0, 4.0, 0.1), BLUE)));
    studio.scene.add_static(slot.id(), Mat4::IDENTITY);
    assert_eq!(hues(&studio.shoot()), "b");
    slot
}

#[test]
fn a_first_fill_shows_blurry_and_a_second_only_when_whole() {
    in_studio_with(PACED, |studio| {
        let slot = wall_slot(studio);
        let first = slot.fill(striped(RED, GREEN));
        assert!(film(studio, || first.is_done()).ends_with(&["rg".into(), "g r".into()]));
        let second = slot.fill(striped(RED, BLUE));
        assert_eq!(film(studio, || second.is_done()), ["g r", "b r"]);
        first.wait().and(second.wait()).unwrap();
    });
}

#[test]
fn a_cancelled_fill_leaves_the_slot_as_it_was() {
    in_studio_with(PACED, |studio| {
        let slot = wall_slot(studio);
        let first = slot.fill(striped(RED, GREEN));
        film(studio, || hues(&studio.snap()) == "rg");
        first.cancel();
        studio.gpu().finish_chores().wait().unwrap();
        assert_eq!(hues(&studio.shoot()), "b");

        let [_kept, cancelled] = [striped(RED, GREEN), striped(RED, BLUE)].map(|it| slot.fill(it));
        cancelled.cancel();
        studio.gpu().finish_chores().wait().unwrap();
        assert_eq!(hues(&studio.shoot()), "g r");
    });
}

#[test]
fn the_later_fill_wins_and_a_dropped_slot_ends_its_fill() {
    in_studio_with(PACED, |studio| {
        let (slot, doomed) = (wall_slot(studio), studio.slot());
        let [earlier, unwanted] = [&slot, &doomed].map(|slot| slot.fill(striped(RED, GREEN)));
        let later = slot.fill(Model::new(Shape::cuboid(vec3(4.0, 4.0, 0.1), GREEN)).unwrap());
        later.set_tier(tactus_jobs::Tier::Critical);
        later.wait().unwrap();
        drop(doomed);
        studio.gpu().finish_chores().wait().unwrap();
        assert_eq!(hues(&studio.shoot()), "g");
        assert!(earlier.wait().is_ok() && matches!(unwanted.wait(), Err(GpuError::Unwanted)));
    });
}

/// A hundred cubes whose materials need every pipeline of the solid pass, half of them static.
fn hundred_materials(studio: &mut Studio) {
    for i in 0..100 {
        let mut data =
            ModelData::from(cube(RED).tiled(Image::from_fn(1, 1, |_, _| Color::WHITE), 1.0));
        let (material, has) = (&mut data.materials[0], |bit: u32| i >> bit & 1 == 1);
        let texture = material.texture.take();
        material.texture = texture.filter(|_| has(0));
        material.metallic_roughness_texture = texture.filter(|_| has(1));
        material.emissive_texture = texture.filter(|_| has(2));
        material.alpha_mode = if has(3) { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque };
        let place =
            Mat4::from_translation(vec3((i % 10) as f32 - 4.5, (i / 10) as f32 * 0.6 - 2.7, 0.0));
        let size = Mat4::from_scale(vec3(if has(4) { -0.4 } else { 0.4 }, 0.4, 0.4));
        let model = studio.upload(data);
        [Scene::add_static, Scene::add_proxy][usize::from(has(5))](
            &mut studio.scene,
            model,
            place * size,
        );
    }
}

#[test]
fn a_hundred_materials_at_once_draw_with_a_fallback_and_no_frame_waits_for_a_pipeline() {
    in_studio(|studio| {
        studio.scene.sun = Sun { direction: vec3(1.0, -1.0, -1.0), color: Color::WHITE };
        let blocked = studio.block_background();
        hundred_materials(studio);
        let early = [(); 3].map(|()| studio.snap());
        for Photo { stats, .. } in &early {
            assert!(stats.pipelines_missing > 30 && stats.cells_built == 0, "{stats:?}");
        }
        drop(blocked);

        let mut late = studio.snap();
        while late.stats.pipelines_missing > 0 {
            late = studio.snap();
        }
        let differs =
            |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
        let changed = early[0].pixels.iter().zip(&late.pixels).filter(differs).count();
        assert!(changed < 50 && hue(late.at(0.5, 0.3, 0.0)) == "r", "{changed} pixels changed");
        assert_eq!(studio.snap().stats.cells_reused, 4);
    });
}

#[test]
fn a_screenshot_builds_the_pipelines_that_it_lacks() {
    in_studio(|studio| {
        let _blocked = studio.block_background();
        let room = studio.upload(Shape::cuboid(Vec3::splat(30.0), RED));
        studio.scene.draw(room, Mat4::IDENTITY);
        // Only the fallback draws the backs of triangles.
        assert_eq!([studio.snap(), studio.shoot()].map(|photo| hues(&photo)), ["r", ""]);
    });
}

#[test]
fn quitting_during_pipeline_builds_and_uploads_ends_every_handle() {
    let pending = std::cell::RefCell::new(Vec::new());
    for frames in [0, 2] {
        in_studio_with(PACED, |studio| {
            hundred_materials(studio);
            (0..frames).for_each(|_| drop(studio.snap()));
            let slot = studio.slot();
            pending.borrow_mut().push((slot.fill(striped(RED, GREEN)), slot));
            drop(studio.renderer.draw(studio.record(SIZE)));
        });
    }
    assert!(pending.into_inner().iter().all(|(handle, _slot)| handle.is_done()));
}

#[test]
fn drawing_and_uploads_go_on_through_a_size_of_zero() {
    in_studio(|studio| {
        let slot = wall_slot(studio);
        let filled = slot.fill(striped(RED, GREEN));
        for size in [UVec2::ZERO, UVec2::new(0, 90), UVec2::new(160, 0)] {
            studio.renderer.draw(studio.record(size)).wait().unwrap();
        }
        filled.wait().unwrap();
        assert_eq!([SIZE / 2, SIZE].map(|size| hues(&studio.shoot_at(size))), ["g r"; 2]);
    });
}

#[test]
fn after_a_loss_in_mid_frame_handles_fail_and_every_live_model_returns() {
    in_studio_with(PACED, |studio| {
        let (wall, dropped) = (wall_slot(studio), studio.slot());
        let [red, green] = [RED, GREEN].map(|color| studio.upload(cube(color)));
        studio.scene.add_static(red, at(-4.0));
        studio.scene.add_proxy(green, at(4.0));
        studio.scene.add_proxy(dropped.id(), at(6.0));
        studio.scene.text(Anchor::TOP, glam::Vec2::ZERO, "Still here").size(60.0);
        let _filled =
            [dropped.fill(Model::new(cube(RED)).unwrap()), wall.fill(striped(RED, GREEN))];
        studio.gpu().finish_chores().wait().unwrap();
        drop(dropped);
        let before = studio.shoot();

        for _ in 0..2 {
            let (packet, pending) = (studio.record(SIZE), wall.fill(striped(RED, GREEN)));
            let (stale, renderer) = (studio.record(SIZE), studio.renderer.clone());
            let _destroying = studio.gpu().call("destroy", |context| {
                context.device().destroy();
                // The loss is reported once the queue is empty.
                Ok(context.device().poll(wgpu::PollType::wait_indefinitely()).is_ok())
            });
            let _ = renderer.draw(packet).wait();
            assert!(matches!(pending.wait(), Err(GpuError::Lost(_))));
            renderer.draw(stale).wait().expect("a packet from before the loss does no harm");
            studio.gpu().finish_chores().wait().unwrap();
            assert!([studio.shoot(), studio.shoot()].iter().all(|it| it.pixels == before.pixels));
        }
    });
}
