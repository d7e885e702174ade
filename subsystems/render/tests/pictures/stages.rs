//! Cached static cells, and recording on the workers.

use glam::{Mat4, Vec3, uvec2, vec3};
use tactus_jobs::Jobs;
use tactus_render::*;

use crate::studio::*;

fn at(x: f32, y: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, y, 0.0))
}

fn cube() -> Shape {
    Shape::cuboid(Vec3::ONE, Color::WHITE)
}

#[test]
fn static_proxies_look_as_drawn_instances_do() {
    in_studio(|studio| {
        studio.scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
        studio.scene.sun = Sun { direction: vec3(1.0, 0.0, -1.0), color: Color::WHITE };
        let (cube, empty) = (studio.upload(cube()), studio.scene.clone());
        let wall = studio.upload(Shape::cuboid(vec3(20.0, 20.0, 0.1), GREEN).at(Vec3::Z * -3.0));
        let things = [(wall, at(0.0, 0.0)), (cube, at(-4.0, 2.0)), (cube, at(1.0, 0.0))];
        let mirrored = at(1.0, 2.0) * Mat4::from_scale(vec3(-1.0, 1.0, 1.0));

        things.iter().for_each(|&(model, place)| _ = studio.scene.draw(model, place));
        studio.scene.draw(cube, mirrored).tint(RED).no_shadow();
        let drawn = studio.shoot();
        assert_eq!([0.0, 2.0].map(|y| hue(drawn.at(4.0, y, -3.0))), ["", "g"]);

        studio.scene = empty;
        things.iter().for_each(|&(model, place)| _ = studio.scene.add_static(model, place));
        let id = studio.scene.add_static(cube, mirrored);
        studio.scene.proxy(id).unwrap().tint(RED).no_shadow();
        let [fresh, cached] = [(); 2].map(|()| studio.shoot());
        assert!(fresh.stats.cells_reused == 0 && cached.stats.cells_built == 0);
        assert!(fresh.pixels == drawn.pixels && cached.pixels == drawn.pixels);
    });
}

#[test]
fn only_the_cell_that_changed_is_built_again() {
    in_studio(|studio| {
        let cube = studio.upload(cube());
        let [left, right, _] = [at(-3.0, 1.0), at(3.0, 1.0), at(3.0, -2.0)]
            .map(|place| studio.scene.add_static(cube, place));
        let shoot = |studio: &Studio| {
            let photo = studio.shoot();
            let hues = [-3.0, 3.0].map(|x| hue(photo.at(x, 1.0, 0.0))).join(" ");
            format!(
                "{hues}: {} built, {} reused",
                photo.stats.cells_built, photo.stats.cells_reused
            )
        };
        assert_eq!(shoot(studio), "rgb rgb: 3 built, 0 reused");
        assert_eq!(shoot(studio), "rgb rgb: 0 built, 3 reused");
        studio.scene.proxy(left).unwrap().tint(RED);
        assert_eq!(shoot(studio), "r rgb: 1 built, 2 reused");
        studio.scene.remove_proxy(right);
        assert_eq!(shoot(studio), "r : 0 built, 2 reused");
    });
}

#[test]
fn a_slot_shows_its_placeholder_then_each_fill_then_nothing() {
    in_studio(|studio| {
        let (slot, placeholder) = (studio.slot(), studio.upload(cube()));
        studio.scene.add_static(slot.id(), at(-2.0, 0.0));
        studio.scene.draw(slot.id(), at(2.0, 0.0));
        let hues = |photo: Photo| [-2.0, 2.0].map(|x| hue(photo.at(x, 0.0, 0.0)));
        assert_eq!(hues(studio.shoot()), [""; 2]);
        slot.set_placeholder(placeholder);
        assert_eq!(hues(studio.shoot()), ["rgb"; 2]);
        for (color, name) in [(RED, "r"), (GREEN, "g")] {
            slot.fill(Model::new(Shape::cuboid(Vec3::ONE, color)).unwrap()).wait().unwrap();
            assert_eq!(hues(studio.shoot()), [name; 2]);
        }
        let packet = studio.record(SIZE);
        drop(slot);
        assert_eq!(hues(studio.shoot()), [""; 2]);
        assert_eq!(hues(studio.develop(packet)), ["g"; 2], "a frame keeps what it was made from");
    });
}

#[test]
fn models_that_come_and_go_spare_other_cells_and_recordings() {
    in_studio(|studio| {
        let (resident, visitor) = (studio.upload(cube()), studio.slot());
        studio.scene.add_static(resident, at(-2.0, 0.0));
        studio.scene.add_static(visitor.id(), at(2.0, 0.0));
        studio.shoot();
        let way = |Photo { stats, .. }| {
            (stats.recorded_on_workers, stats.cells_built, stats.cells_reused)
        };

        let earlier = studio.record(SIZE);
        visitor.fill(Model::new(cube()).unwrap()).wait().unwrap();
        assert_eq!(way(studio.develop(earlier)), (true, 0, 1));
        assert_eq!(way(studio.shoot()), (true, 1, 1));
        let earlier = studio.record(SIZE);
        drop(visitor);
        assert_eq!(way(studio.develop(earlier)), (true, 0, 2));
        assert_eq!(way(studio.shoot()), (true, 0, 1));
    });
}

#[test]
fn workers_record_the_same_picture_unless_something_must_be_made() {
    let jobs = Jobs::new().unwrap();
    in_studio(|studio| {
        let cube = studio.upload(cube());
        let falls_back_once = |studio: &Studio, size| {
            let [first, second] = [(); 2].map(|()| jobs.frame(|| studio.shoot_at(size)));
            assert!(!first.stats.recorded_on_workers && second.stats.recorded_on_workers);
            assert!(first.pixels == second.pixels && hue(second.at(0.0, 0.0, 0.0)) == "rgb");
        };
        studio.scene.draw(cube, Mat4::IDENTITY);
        falls_back_once(studio, SIZE);
        studio.scene.draw(cube, Mat4::from_scale(Vec3::NEG_ONE));
        falls_back_once(studio, SIZE);
        (0..2000).for_each(|i| _ = studio.scene.draw(cube, at(2.0, i as f32 * 0.001)));
        falls_back_once(studio, SIZE);
        falls_back_once(studio, uvec2(200, 100));
    });
}

#[test]
fn packets_are_recorded_while_the_gpu_thread_is_busy_and_drawn_in_any_order() {
    in_studio(|studio| {
        let cube = studio.upload(cube());
        let id = studio.scene.add_proxy(cube, Mat4::IDENTITY);
        studio.shoot();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let busy = studio.gpu().call("be busy", move |_| Ok(released.recv().is_ok()));
        let [red, mut green, blue, dropped] = [RED, GREEN, BLUE, RED].map(|tint| {
            studio.scene.proxy(id).unwrap().tint(tint);
            studio.record(SIZE)
        });
        drop(dropped);
        release.send(()).unwrap();
        assert!(busy.wait().unwrap());

        studio.scene.proxy(id).unwrap().hidden(true);
        prepare(&studio.scene, SIZE, &mut green);
        let seen = [blue, green, red].map(|packet| studio.develop(packet));
        assert_eq!(seen.each_ref().map(|photo| hue(photo.at(0.0, 0.0, 0.0))), ["b", "", "r"]);
        assert_eq!(seen.map(|photo| photo.stats.recorded_on_workers), [true, false, true]);
    });
}
