// Positions are measured from the camera's target, in metres.

struct View {
    projection: mat4x4f,
    // To the shadow map's clip space.
    sun: mat4x4f,
    // w is the distance to the target.
    eye: vec4f,
    // w is the width of one texel of the shadow map.
    to_sun: vec4f,
    // w is the side of one square of the ground.
    background: vec4f,
    // The picture's width and height in pixels.
    size: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

const MATTE = 1u;
const GROUND = 2u;
const QUARTERED = 3u;
const SPOTTED = 4u;
const STRIPED = 5u;
const DOTTED = 6u;
const GLOW = 7u;

const IVORY = vec3f(0.9, 0.88, 0.8);

fn linear(color: vec4f) -> vec4f {
    return vec4f(pow(color.rgb, vec3f(2.2)), color.a);
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) x: vec3f,
    @location(3) y: vec3f,
    @location(4) z: vec3f,
    @location(5) origin: vec3f,
    @location(6) color: vec4f,
    @location(7) finish: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) local: vec3f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) finish: u32,
}

fn placed(v: Vertex) -> vec3f {
    return mat3x3f(v.x, v.y, v.z) * v.position + v.origin;
}

@vertex
fn shadow_vertex(v: Vertex) -> @builtin(position) vec4f {
    let clip = view.sun * vec4f(placed(v), 1.0);
    return vec4f(clip.xy, max(clip.z, 0.0), 1.0);
}

@vertex
fn surface_vertex(v: Vertex) -> Fragment {
    // Only boxes and cylinders are stretched unevenly, and that leaves their normals as they were.
    let normal = normalize(mat3x3f(v.x, v.y, v.z) * v.normal);
    let position = placed(v);
    return Fragment(view.projection * vec4f(position, 1.0), position, normal, v.position, linear(v.color), v.finish);
}

// 1 where `x` is positive and 0 where it is negative, blurred over `blur`.
fn edge(x: f32, blur: f32) -> f32 {
    return saturate(0.5 + x / blur);
}

// `blur` is how far `local` changes in one pixel.
fn pattern(in: Fragment, blur: f32) -> vec3f {
    let color = in.color.rgb;
    let p = in.local;
    switch in.finish {
        case GROUND: {
            let side = view.background.w;
            let wave = (abs(fract(p.xy / (2.0 * side) + 0.25) - 0.5) - 0.25) * (2.0 * side);
            let square = clamp(2.0 * wave / blur, vec2f(-1.0), vec2f(1.0));
            return color * (1.0 + 0.08 * square.x * square.y);
        }
        case QUARTERED: { return color * mix(0.62, 1.0, edge(p.x * p.z, blur * (length(p.xz) + 1e-3))); }
        case SPOTTED: { return mix(color, IVORY, edge(abs(p.z) - 0.91, 0.5 * blur)); }
        case STRIPED: { return mix(color, IVORY, max(edge(abs(p.x) - 0.58, blur), edge(abs(p.z) - 0.91, 0.5 * blur))); }
        case DOTTED: {
            let nearest = max(abs(p.x), max(abs(p.y), abs(p.z))) / length(p);
            let ink = select(IVORY, vec3f(0.6, 0.02, 0.02), color.g > 0.4);
            return mix(color, ink, edge(nearest - 0.975, 0.25 * blur));
        }
        default: { return color; }
    }
}

// How much of the light from above reaches a point.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let clip = view.sun * vec4f(position + normal * (2.0 * view.to_sun.w), 1.0);
    let uv = vec2f(0.5, -0.5) * clip.xy + 0.5;
    let step = 0.6 / f32(textureDimensions(shadow_map).x);
    let depth = min(clip.z, 1.0);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(step, step), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(step, -step), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(-step, step), depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - vec2f(step, step), depth);
    let outside = smoothstep(0.9, 1.0, max(abs(clip.x), abs(clip.y)));
    return max(dot(normal, view.to_sun.xyz), 0.0) * mix(0.25 * lit, 1.0, outside);
}

@fragment
fn surface_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = pattern(in, max(length(dpdx(in.local)), length(dpdy(in.local))) + 1e-12);
    if in.finish == GLOW { return in.color; }
    let normal = normalize(select(-in.normal, in.normal, front));
    let sun = sunlight(in.position, normal);
    if in.finish == GROUND {
        let haze = smoothstep(0.25, 1.1, length(in.position) / view.eye.w);
        return vec4f(mix(color * (0.5 + 0.55 * sun), view.background.rgb, haze), 1.0);
    }
    // Blinn-Phong. With the lamp at the eye, the halfway vector is the direction to the eye.
    let facing = saturate(dot(normal, normalize(view.eye.xyz - in.position)));
    let highlight = select(0.3 * pow(facing, 90.0), 0.0, in.finish == MATTE);
    let lit = color * (0.13 + 0.04 * normal.z + 0.52 * facing + 0.5 * sun) + highlight;
    // Glass is denser where it is seen edge on, which outlines it.
    return vec4f(lit, saturate(in.color.a * (1.0 + 2.0 * pow(1.0 - facing, 3.0))));
}

struct Line {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
}

struct LineFragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // Pixels along and across the line, from its start.
    @location(1) @interpolate(linear) offset: vec2f,
    // Its length and half its width, in pixels.
    @location(2) @interpolate(flat) extent: vec2f,
}

// A line's end in clip space, a little nearer than it is, so that a line on a surface shows.
fn line_end(point: vec3f) -> vec4f {
    return view.projection * vec4f(mix(point, view.eye.xyz, 0.002), 1.0);
}

// Slides `end` along the line until it is no nearer than the near plane.
fn in_front(end: vec4f, other: vec4f) -> vec4f {
    if end.z < 0.0 && other.z > 0.0 { return mix(end, other, end.z / (end.z - other.z)); }
    return end;
}

@vertex
fn line_vertex(line: Line, @builtin(vertex_index) corner: u32) -> LineFragment {
    let start = in_front(line_end(line.start), line_end(line.end));
    let end = in_front(line_end(line.end), line_end(line.start));
    let span = (end.xy / end.w - start.xy / start.w) * 0.5 * view.size.xy;
    let along = select(vec2f(1.0, 0.0), normalize(span), length(span) > 1e-3);
    let last = corner >= 2u;
    let out = (0.5 * line.width + 0.5) * vec2f(select(-1.0, 1.0, last), select(-1.0, 1.0, corner % 2u == 1u));
    let clip = select(start, end, last);
    let shift = (along * out.x + vec2f(-along.y, along.x) * out.y) * 2.0 / view.size.xy;
    let offset = out + vec2f(select(0.0, length(span), last), 0.0);
    let extent = vec2f(length(span), 0.5 * line.width);
    return LineFragment(vec4f(clip.xy + shift * clip.w, clip.zw), linear(line.color), offset, extent);
}

@fragment
fn line_fragment(in: LineFragment) -> @location(0) vec4f {
    let away = length(in.offset - vec2f(clamp(in.offset.x, 0.0, in.extent.x), 0.0));
    return vec4f(in.color.rgb, in.color.a * edge(in.extent.y - away, 1.0));
}
