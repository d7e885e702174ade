// Particles and decals. The output is premultiplied, so fire and smoke share one sorted draw.

struct Sprite {
    // `w` is the share of the way to the eye that it is lifted, which changes only its depth.
    @location(0) center: vec4f,
    // Half of its width. `w` is the width of a ring, or 0 for a cloud.
    @location(1) across: vec4f,
    // Half of its height. `w` is how lumpy a cloud is.
    @location(2) up: vec4f,
    @location(3) color: vec4f,
    // The cosine and sine of its angle, and how additive it is.
    @location(4) turn: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The sprite fills the unit circle.
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) look: vec2f,
}

// Sprites are tone mapped before they add up. The film curve alone would turn one bright orange
// yellow, and a pile of them lemon. Keeping most of the hue and adding a little white lets a pile
// run from orange through yellow to white.
fn flame_tone(light: vec3f) -> vec3f {
    let film = tone_map(light);
    let peak = max(max(light.r, light.g), max(light.b, 1e-6));
    let same_hue = light / peak * max(max(film.r, film.g), film.b);
    return mix(mix(film, same_hue, 0.7), vec3f(1.0), 0.06 * saturate(1.0 - 1.5 / peak));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, sprite: Sprite) -> Varyings {
    let corner = quad_corner(index) * 2.0 - 1.0;
    let position = sprite.center.xyz + sprite.across.xyz * corner.x + sprite.up.xyz * corner.y;
    let lifted = mix(position, globals.eye.xyz, sprite.center.w);
    let opacity = sprite.color.a * (1.0 - fog_cover(distance(sprite.center.xyz, globals.eye.xyz)));
    return Varyings(
        globals.world_to_clip * vec4f(lifted, 1.0),
        corner * sprite.turn.x + vec2f(corner.y, -corner.x) * sprite.turn.y,
        vec4f(flame_tone(sprite.color.rgb), 1.0 - sprite.turn.z) * opacity,
        vec2f(sprite.across.w, sprite.up.w),
    );
}

fn blob(at: vec2f, center: vec2f, radius: f32) -> f32 {
    let offset = at - center;
    let fade = saturate(1.0 - dot(offset, offset) / (radius * radius));
    return fade * fade;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let radius = length(in.at);
    let pixel = max(fwidth(radius), 1e-5);
    let ring = saturate((1.0 - radius) / pixel) - saturate((1.0 - in.look.x - radius) / pixel);

    let spot = blob(in.at, vec2f(0.0), 1.0);
    let lumps = blob(in.at, vec2f(0.33, 0.12), 0.64) * 0.7
        + blob(in.at, vec2f(-0.3, 0.34), 0.54) * 0.6
        + blob(in.at, vec2f(-0.2, -0.38), 0.56) * 0.65
        + blob(in.at, vec2f(0.38, -0.48), 0.38) * 0.4;
    let cloud = mix(spot, saturate(lumps + spot * 0.45), in.look.y);

    return in.color * select(cloud, ring, in.look.x > 0.0);
}
