// The background: one triangle at infinity, drawn where nothing else was.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let at = quad_corner(index) * 4.0 - 1.0;
    let direction = globals.forward.xyz
        + globals.right.xyz * (globals.right.w * at.x)
        + globals.up.xyz * (globals.up.w * at.y);
    return Varyings(vec4f(at, 0.0, 1.0), direction);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    // Noise of about one sRGB step hides the bands of a slow gradient.
    let noise = fract(dot(in.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    let color = tone_map(sky_color(normalize(in.direction)));
    return vec4f(color + sqrt(color) * (noise / 128.0), 1.0);
}
