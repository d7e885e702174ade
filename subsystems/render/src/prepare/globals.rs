//! The values that every shader of a frame shares.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec4, vec4};

use crate::scene::PointLight;
use crate::{Aabb, Frustum, MAX_LIGHTS, Scene};

/// `Globals` in `common.wgsl`, which says what each field holds.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Globals {
    world_to_clip: Mat4,
    world_to_shadow: Mat4,
    eye: Vec4,
    right: Vec4,
    up: Vec4,
    forward: Vec4,
    toward_sun: Vec4,
    sun_color: Vec4,
    ambient_above: Vec4,
    ambient_below: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    screen: Vec2,
    fog_start: f32,
    fog_rate: f32,
    shadow_span: f32,
    light_count: u32,
    padding: [u32; 2],
    lights: [[Vec4; 2]; MAX_LIGHTS],
}

impl Globals {
    pub(super) fn new(scene: &Scene, screen: Vec2) -> Self {
        let Scene { camera, sun, ambient, sky, fog, .. } = scene;
        let aspect = screen.x / screen.y;
        let [right, up, forward] = camera.axes();
        let slope = camera.edge_slope(aspect);
        let world_to_shadow = sun.world_to_clip(&scene.shadow_volume);
        let [across, down] = [0, 1].map(|row| 2.0 / world_to_shadow.row(row).truncate().length());
        let mut globals = Self {
            world_to_clip: camera.world_to_clip(aspect),
            world_to_shadow,
            eye: camera.eye.extend(1.0),
            right: right.extend(slope.x),
            up: up.extend(slope.y),
            forward: forward.extend(0.0),
            toward_sun: sun.toward_sun().extend(0.0),
            sun_color: sun.color.to_vec4(),
            ambient_above: ambient.above.to_vec4(),
            ambient_below: ambient.below.to_vec4(),
            zenith: sky.zenith.to_vec4(),
            horizon: sky.horizon.to_vec4(),
            screen,
            fog_start: fog.start.min(f32::MAX),
            fog_rate: 1.0 / (fog.end - fog.start).max(f32::EPSILON),
            shadow_span: across.max(down),
            ..Self::default()
        };
        globals.choose_lights(&scene.lights);
        globals
    }

    pub(super) fn light_count(&self) -> usize {
        self.light_count as usize
    }

    /// Keeps the brightest of the lights that reach into view, brightest first.
    fn choose_lights(&mut self, lights: &[PointLight]) {
        let view = Frustum::new(self.world_to_clip);
        for &PointLight { position, range, color } in lights {
            let brightness = color.element_sum() * range;
            let shines = range > 0.0 && brightness > 0.0 && brightness.is_finite();
            if !(shines && view.may_see(&Aabb { min: position - range, max: position + range })) {
                continue;
            }
            let rank = self.lights.partition_point(|[_, color]| color.w >= brightness);
            if rank < MAX_LIGHTS {
                self.lights[rank..].rotate_right(1);
                let reach = vec4(position.x, position.y, position.z, range.powi(-2));
                self.lights[rank] = [reach, color.extend(brightness)];
                self.light_count = (self.light_count + 1).min(MAX_LIGHTS as u32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::Color;

    #[test]
    fn the_brightest_lights_in_view_win() {
        let mut scene = Scene::default();
        scene.light(Vec3::Z * 100.0, 1.0, Color::WHITE * 1000.0);
        scene.light(Vec3::NAN, 1.0, Color::WHITE * 1000.0);
        for brightness in [3, 11, 1, 7, 12, 5, 9, 2, 10, 4, 8, 6] {
            scene.light(Vec3::ZERO, 1.0, Color::WHITE * brightness as f32);
        }
        let globals = Globals::new(&scene, Vec2::ONE);
        assert_eq!(globals.lights.map(|[_, color]| color.x as u32), [12, 11, 10, 9, 8, 7, 6, 5]);
        assert_eq!(globals.light_count(), MAX_LIGHTS);
    }
}
