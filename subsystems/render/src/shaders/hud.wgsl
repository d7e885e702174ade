// Glyphs and panels. Both are distance fields, so they share one draw and keep their order.

@group(0) @binding(3) var atlas: texture_2d<f32>;
@group(0) @binding(4) var atlas_sampler: sampler;

struct Quad {
    // The top left corner and the size, in pixels.
    @location(0) area: vec4f,
    // The same in the atlas, from 0 to 1.
    @location(1) atlas_area: vec4f,
    @location(2) color: vec4f,
    // In pixels: the range of a glyph's distances, or 0 for a panel; how far the shape is grown,
    // which for a panel is the radius of its corners; and the width of the fade at its edge.
    @location(3) edge: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) from_center: vec2f,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) edge: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Varyings {
    let corner = quad_corner(index);
    let at = (quad.area.xy + quad.area.zw * corner) / globals.screen;
    return Varyings(
        vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 1.0, 1.0),
        quad.atlas_area.xy + quad.atlas_area.zw * corner,
        quad.area.zw * (corner - 0.5),
        quad.area.zw * 0.5,
        vec4f(quad.color.rgb, 1.0) * saturate(quad.color.a),
        quad.edge,
    );
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let field = textureSampleLevel(atlas, atlas_sampler, in.uv, 0.0).r;
    let beyond = abs(in.from_center) - in.half_size + in.edge.y;
    let in_panel = -length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0);
    let is_glyph = in.edge.x > 0.0;
    let depth = select(in_panel, (field - 0.5) * in.edge.x, is_glyph) + in.edge.y;
    // Tiny text would fade more slowly than its field reaches, and show its quads.
    let within_reach = select(1.0, saturate(field * 8.0), is_glyph);
    return in.color * (saturate(depth / in.edge.z + 0.5) * within_reach);
}
