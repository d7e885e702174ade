// What every shader shares: the frame's values, the sky, fog and tone mapping.

struct Light {
    // Position, and 1 / range².
    reach: vec4f,
    color: vec4f,
}

struct Globals {
    world_to_clip: mat4x4f,
    world_to_shadow: mat4x4f,
    eye: vec4f,
    // The camera's unit axes. `w` is the slope of the screen's edge along that axis.
    right: vec4f,
    up: vec4f,
    forward: vec4f,
    toward_sun: vec4f,
    sun_color: vec4f,
    ambient_above: vec4f,
    ambient_below: vec4f,
    zenith: vec4f,
    horizon: vec4f,
    // In pixels.
    screen: vec2f,
    fog_start: f32,
    // 1 / the depth of the fog.
    fog_rate: f32,
    // The length that the shadow map's longer side covers.
    shadow_span: f32,
    light_count: u32,
    lights: array<Light, MAX_LIGHTS>,
}

@group(0) @binding(0) var<uniform> globals: Globals;

// The corners of a quad drawn as a strip, from (0, 0) to (1, 1).
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

// The sky along a unit direction, brighter toward the sun.
fn sky_color(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let haze = low * low * low * low;
    let sunward = saturate(dot(direction, globals.toward_sun.xyz));
    let halo = sunward * sunward * sunward * sunward;
    return mix(globals.zenith.rgb, globals.horizon.rgb, haze)
        + globals.sun_color.rgb * (0.12 * halo * halo);
}

// How much of something at this distance from the eye is hidden.
fn fog_cover(distance: f32) -> f32 {
    return smoothstep(0.0, 1.0, (distance - globals.fog_start) * globals.fog_rate);
}

// Krzysztof Narkowicz's fit to the ACES film curve.
fn tone_map(light: vec3f) -> vec3f {
    let x = clamp(light, vec3f(0.0), vec3f(100.0)) * 0.8;
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}
