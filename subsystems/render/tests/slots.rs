//! Models that come and go, with no GPU.

use glam::{Mat4, Vec3, uvec2, vec3};
use tactus_render::*;

/// A model of `pieces` cubes that move apart, so that the stats tell which model was drawn.
fn model(side: f32, pieces: usize, alpha_mode: AlphaMode) -> Model {
    let mut data = ModelData::from(Shape::cuboid(Vec3::splat(side), Color::WHITE));
    data.materials[0].alpha_mode = alpha_mode;
    data.instances = vec![data.instances[0]; pieces];
    let (offset, rotation) = Default::default();
    let joint = Joint { parent: None, offset, translation: Vec3::ZERO, rotation, scale: Vec3::ONE };
    data.animation.joints = vec![joint; pieces];
    let attachment = |joint| Attachment { instance: joint, joint, transform: Mat4::IDENTITY };
    data.animation.attachments = (0..pieces).map(attachment).collect();
    Model::new(data).unwrap()
}

fn filled(side: f32, pieces: usize) -> ModelSlot {
    let slot = Models::new(None).slot();
    slot.fill(model(side, pieces, AlphaMode::Opaque)).wait().unwrap();
    slot
}

fn stats(scene: &Scene) -> PacketStats {
    let mut packet = FramePacket::default();
    prepare(scene, uvec2(1280, 720), &mut packet);
    packet.stats()
}

#[test]
fn instances_proxies_cells_and_bounds_follow_a_slot() {
    let adders: [fn(&mut Scene, ModelId); 3] = [
        |scene, id| _ = scene.draw(id, Mat4::IDENTITY),
        |scene, id| _ = scene.add_proxy(id, Mat4::IDENTITY),
        |scene, id| _ = scene.add_static(id, Mat4::IDENTITY),
    ];
    for add in adders {
        let (mut scene, slot) = (Scene::default(), Models::new(None).slot());
        let id = slot.id();
        add(&mut scene, id);
        let seen = || (stats(&scene).visible, stats(&scene).shadow_casters, id.bounds().size().x);
        assert_eq!(seen(), (0, 0, 0.0));

        let placeholder = filled(1.0, 1);
        slot.set_placeholder(placeholder.id());
        assert_eq!(seen(), (1, 1, 1.0));
        placeholder.fill(model(2.0, 2, AlphaMode::Opaque)).wait().unwrap();
        assert_eq!(seen(), (2, 2, 2.0));

        slot.fill(model(3.0, 3, AlphaMode::Opaque)).wait().unwrap();
        assert_eq!((seen(), stats(&scene).batches), ((3, 3, 3.0), 6));
        slot.fill(model(4.0, 1, AlphaMode::Blend)).wait().unwrap();
        assert_eq!((seen(), stats(&scene).batches), ((1, 1, 4.0), 3), "one batch is blended");

        drop(slot);
        let successors = [(); 50].map(|()| filled(5.0, 5));
        assert_eq!(seen(), (0, 0, 0.0));
        assert!(successors.iter().all(|successor| successor.id() != id));
    }
}

#[test]
fn slots_that_share_a_placeholder_share_its_draws() {
    let (mut scene, placeholder) = (Scene::default(), filled(1.0, 1));
    let slots = [(); 300].map(|()| Models::new(None).slot());
    for slot in &slots {
        slot.set_placeholder(placeholder.id());
        scene.draw(slot.id(), Mat4::IDENTITY);
    }
    assert_eq!((stats(&scene).visible, stats(&scene).batches), (300, 2));
    drop(placeholder);
    assert_eq!(stats(&scene).visible, 0);
}

#[test]
fn a_circle_of_placeholders_draws_nothing() {
    let [a, b] = [(); 2].map(|()| Models::new(None).slot());
    a.set_placeholder(b.id());
    b.set_placeholder(a.id());
    let mut scene = Scene::default();
    scene.draw(a.id(), Mat4::IDENTITY);
    scene.add_static(b.id(), Mat4::IDENTITY);
    assert_eq!(stats(&scene).visible, 0);
}

#[test]
fn an_early_cull_outlasts_changes_to_other_slots_only() {
    let (mut scene, mut packet, used) = (Scene::default(), FramePacket::default(), filled(1.0, 1));
    scene.add_static(used.id(), Mat4::from_translation(vec3(900.0, 0.0, 0.0)));
    let mut after = |change: &dyn Fn()| {
        cull_static(&scene, uvec2(1280, 720), &mut packet);
        change();
        prepare(&scene, uvec2(1280, 720), &mut packet);
        (packet.stats().static_cull_reused, packet.stats().visible)
    };
    assert_eq!(after(&|| drop(filled(1.0, 1))), (true, 0));
    let grow = || used.fill(model(1800.0, 1, AlphaMode::Opaque)).wait().unwrap();
    assert_eq!(after(&grow), (false, 1));
}

#[test]
fn a_frame_sees_one_model_in_a_slot_however_it_changes_meanwhile() {
    let (jobs, slot) = (tactus_jobs::Jobs::with_workers(1).unwrap(), filled(1.0, 1));
    let mut scene = Scene::default();
    (0..3000).for_each(|_| _ = scene.draw(slot.id(), Mat4::IDENTITY));
    std::thread::scope(|scope| {
        let refill =
            |round: usize| slot.fill(model(1.0, 1 + round % 3, AlphaMode::Opaque)).wait().unwrap();
        let changer = scope.spawn(move || (0..20_000).for_each(refill));
        while !changer.is_finished() {
            let PacketStats { visible, shadow_casters, .. } = jobs.frame(|| stats(&scene));
            assert!(visible == shadow_casters && [3000, 6000, 9000].contains(&visible));
        }
    });
}

#[test]
fn a_model_counts_its_mipmaps_on_the_cpu_and_the_gpu() {
    let cube = || Shape::cuboid(Vec3::ONE, Color::WHITE);
    let image = Image::from_fn(4, 4, |_, _| Color::WHITE);
    let [plain, tiled] = [cube(), cube().tiled(image, 1.0)].map(|it| Model::new(it).unwrap());
    assert_eq!(tiled.bytes() - plain.bytes(), 2 * 4 * (16 + 4 + 1));
    assert!(plain.bytes() > 2 * (24 * 48 + 36 * 4));
}
