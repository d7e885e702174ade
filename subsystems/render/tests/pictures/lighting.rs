//! The sun, shadows, point lights, the sky and fog.

use glam::{Mat4, Vec3, vec2, vec3};
use tactus_render::*;

use crate::studio::*;

/// Looks straight down on a floor at height 0, lit by a sun at 45° from -X and nothing else.
fn sunlit_floor(studio: &mut Studio) {
    let floor = studio.upload(Shape::cuboid(vec3(40.0, 1.0, 40.0), Color::WHITE));
    let scene = &mut studio.scene;
    scene.camera = Camera::new(Vec3::Y * 15.0, Vec3::ZERO);
    scene.sun = Sun { direction: vec3(1.0, -1.0, 0.0), color: Color::WHITE };
    scene.ambient = Ambient { above: Color::BLACK, below: Color::BLACK };
    scene.draw(floor, Mat4::from_translation(Vec3::Y * -0.5));
}

#[test]
fn a_shadow_falls_away_from_the_sun() {
    in_studio(|studio| {
        sunlit_floor(studio);
        let cube = studio.upload(Shape::cuboid(Vec3::ONE, Color::WHITE));
        studio.scene.draw(cube, Mat4::from_translation(vec3(0.0, 3.0, 2.0)));
        studio.scene.draw(cube, Mat4::from_translation(vec3(0.0, 3.0, -2.0))).no_shadow();
        studio.scene.draw(cube, Mat4::from_translation(vec3(-25.0, 20.0, 0.0)));
        let photo = studio.shoot();
        assert_eq!(photo.at(3.0, 0.0, 2.0), [0; 3]);
        assert_eq!(photo.at(-5.0, 0.0, 0.0), [0; 3], "cast from outside the view and the volume");
        assert_eq!(hue(photo.at(-3.0, 0.0, 2.0)), "rgb");
        assert_eq!(hue(photo.at(3.0, 0.0, -2.0)), "rgb");
    });
}

#[test]
fn a_floor_does_not_shadow_itself_under_any_sun() {
    in_studio(|studio| {
        sunlit_floor(studio);
        for height in [0.1, 0.4, 1.0, 10.0] {
            studio.scene.sun.direction = vec3(1.0, -height, 0.3);
            studio.scene.shadow_volume = Scene::default().shadow_volume;
            let with_shadows = studio.shoot();
            studio.scene.shadow_volume = Aabb::new(Vec3::Z * 900.0, vec3(1.0, 1.0, 901.0));
            assert!(with_shadows.pixels == studio.shoot().pixels, "sun at slope {height}");
        }
    });
}

#[test]
fn a_point_light_colours_what_is_in_its_range() {
    in_studio(|studio| {
        sunlit_floor(studio);
        studio.scene.sun.color = Color::BLACK;
        studio.scene.light(vec3(-4.0, 1.0, 0.0), 3.0, RED * 4.0);
        studio.scene.light(vec3(4.0, 1.0, 0.0), 3.0, BLUE * 4.0);
        let photo = studio.shoot();
        assert_eq!([-4.0, 0.0, 4.0].map(|x| hue(photo.at(x, 0.0, 0.0))), ["r", "", "b"]);
    });
}

#[test]
fn distant_things_fade_into_the_sky() {
    in_studio(|studio| {
        let cube = studio.upload(Shape::cuboid(Vec3::splat(2.0), RED));
        studio.scene.sky = Sky { zenith: BLUE, horizon: GREEN };
        studio.scene.fog = Fog { start: 15.0, end: 25.0 };
        studio.scene.draw(cube, Mat4::from_translation(vec3(-3.0, -2.0, 0.0)));
        studio.scene.draw(cube, Mat4::from_translation(vec3(3.0, -2.0, -20.0)));
        let photo = studio.shoot();
        assert_eq!(hue(photo.at(-3.0, -2.0, 1.0)), "r");
        assert_eq!(hue(photo.at(3.0, -2.0, -19.0)), "g");
        assert!(
            photo.on_screen(vec2(0.5, 0.0))[2] > 200 && photo.on_screen(vec2(0.5, 0.9))[2] == 0
        );
    });
}

#[test]
fn only_fine_quality_smooths_edges() {
    in_studio(|studio| {
        let cube = studio.upload(Shape::cuboid(Vec3::splat(3.0), Color::BLACK));
        studio.scene.draw(cube, Mat4::from_rotation_z(0.3)).glow(Color::WHITE * 50.0);
        let has_greys = studio.shoot().pixels.iter().any(|pixel| (20..235).contains(&pixel[0]));
        assert_eq!(has_greys, studio.quality == Quality::Fine);
    });
}
