// Real-time light, by Phong's formula at each pixel or at each vertex.

// The part of a surface that is being shaded.
struct Point {
    position: vec3f,
    normal: vec3f,
    // The normal of its triangle, on the eye's side.
    flat: vec3f,
    to_eye: vec3f,
    pixel: vec2f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

struct Shine {
    diffuse: vec3f,
    specular: vec3f,
}

fn light_at(place: u32) -> Light {
#if MANY_LIGHTS
    return lights[place];
#else
    return first_lights[place];
#endif
}

fn point_of(s: Surface, front: bool) -> Point {
#if FACES_CAMERA
    let normal = s.normal.xyz;
#else
    let normal = normalize(s.normal.xyz) * select(-1.0, 1.0, front);
#endif
    return Point(s.relative, normal, normal, -normalize(s.relative), s.clip.xy, batch.metallic, batch.roughness, 1.0);
}

fn pixel_point(s: Surface, front: bool) -> Point {
#if LIGHTS SUN OBJECT_SHADOWS FINISH REFLECTS
    var p = point_of(s, front);
    // Scaled, or the product would underflow on tiny models.
    let scale = 1.0 / length(s.relative);
    let flat = normalize(cross(dpdx(s.relative) * scale, dpdy(s.relative) * scale));
    p.flat = faceForward(flat, s.relative, flat);
    return p;
#else
    return Point();
#endif
}

fn shininess(p: Point) -> f32 {
#if METAL_ROUGH
    let squared = p.roughness * p.roughness;
    return clamp(0.5 / max(squared * squared, 1e-6) - 0.5, 0.01, 2048.0);
#else
    return batch.shininess;
#endif
}

// The diffuse and specular strength of a light that lies this way.
fn phong(to_light: vec3f, p: Point) -> vec2f {
#if FACES_CAMERA
    // A sprite stands for something round, which any light falls on.
    return vec2f(0.75, 0.0);
#else
    let facing = max(dot(p.normal, to_light), 0.0);
#if FINISH
    let highlight = pow(max(dot(reflect(-p.to_eye, p.normal), to_light), 1e-6), shininess(p));
#if METAL_ROUGH
    return vec2f(facing, highlight * facing * (shininess(p) * 0.5 + 1.0));
#else
    return vec2f(facing, select(0.0, highlight, facing > 0.0));
#endif
#else
    return vec2f(facing, 0.0);
#endif
#endif
}

fn local_phong(light: Light, p: Point) -> vec2f {
    let offset = light.position - p.position;
    let squared = max(dot(offset, offset), 1e-12);
    let to_light = offset * inverseSqrt(squared);
    var fade = saturate(1.0 - squared * light.inverse_square_range);
#if SPOTS
    fade *= saturate(dot(light.cone, vec4f(to_light, 1.0)));
#endif
#if ROOMS
    fade *= f32(all(p.position >= light.reach_min) && all(p.position <= light.reach_max));
#endif
    return phong(to_light, p) * (fade * fade / (1.0 + light.decay * squared));
}

fn plus(sum: Shine, color: vec3f, strength: vec2f) -> Shine {
    return Shine(sum.diffuse + color * strength.x, sum.specular + color * strength.y);
}

// Where the point's lights start; then how many they are, below the bits of its object shadows.
fn cluster_of(p: Point) -> vec2u {
    let depth = dot(p.position, cross(lens.up.xyz, lens.right.xyz));
    let slice = max(log2(max(depth, 1e-9)) * frame.cluster_slicing.x + frame.cluster_slicing.y, 0.0);
    let counts = frame.cluster_counts;
    let at = min(vec3u(vec3f(p.pixel / frame.cluster_pixels, slice)), counts - 1u);
    return clusters[(at.z * counts.y + at.y) * counts.x + at.x];
}

#if GOURAUD
// A vertex may be off the screen, where there are no clusters.
fn lit_vertex(unlit: Surface) -> Surface {
    var s = unlit;
#if TWO_SIDED
    let p = point_of(s, dot(s.normal.xyz, s.relative) <= 0.0);
#else
    let p = point_of(s, true);
#endif
    var sum = Shine();
    var shadowed: array<vec2f, 8>;
    for (var i = 0u; i < frame.lights; i++) {
        let light = light_at(i);
        let strength = select(local_phong(light, p), phong(light.position, p), i < frame.suns);
        if light.shadow < 8u {
            shadowed[light.shadow] = strength;
        } else {
            sum = plus(sum, light.color, strength);
        }
    }
    s.diffuse = sum.diffuse;
    s.specular = sum.specular;
    s.shadowed0 = vec4f(shadowed[0], shadowed[1]);
    s.shadowed1 = vec4f(shadowed[2], shadowed[3]);
    s.shadowed2 = vec4f(shadowed[4], shadowed[5]);
    s.shadowed3 = vec4f(shadowed[6], shadowed[7]);
    return s;
}

fn shine_on(s: Surface, p: Point) -> Shine {
    var sum = Shine(s.diffuse, s.specular);
#if CUBES CASCADES MASK
    let mask = mask_at(s);
    var pairs = array(s.shadowed0, s.shadowed1, s.shadowed2, s.shadowed3);
    for (var i = 0u; i < frame.shadow_count; i++) {
        let pair = pairs[i / 2u];
        let is_sun = frame.shadows[i].source.w == 0.0;
        let share = select(local_share(i, p, mask), sun_share(i, p, mask), is_sun);
        sum = plus(sum, light_at(frame.shadows[i].light).color, select(pair.xy, pair.zw, i % 2u == 1u) * share);
    }
#endif
    return sum;
}
#else
fn plus_sun(sum: Shine, sun: Light, p: Point, mask: u32) -> Shine {
    return plus(sum, sun.color, phong(sun.position, p) * sun_share(sun.shadow, p, mask));
}

fn shine_on(s: Surface, p: Point) -> Shine {
    var sum = Shine();
    let mask = mask_at(s);
#if SUN
    sum = plus_sun(sum, frame.sun, p, mask);
#endif
#if SUNS
    for (var i = 1u; i < frame.suns; i++) {
        sum = plus_sun(sum, light_at(i), p, mask);
    }
#endif
#if LIGHTS
    let cluster = cluster_of(p);
    var next = cluster.x;
    let end = next + (cluster.y & 0xfffffu);
    // Tested at the bottom, as a software driver would run the body once more to leave at the top.
    loop {
        if next < end {
            let light = light_at(cluster_lights[next]);
            sum = plus(sum, light.color, local_phong(light, p) * local_share(light.shadow, p, mask));
        }
        continuing {
            next++;
            break if next >= end;
        }
    }
#endif
    return sum;
}
#endif

// Baked light, less the shadows of objects, with the real-time light on top.
fn relit(baked: vec3f, p: Point, shine: Shine) -> vec3f {
    var light = baked;
#if OBJECT_SHADOWS
    for (var bits = cluster_of(p).y >> 20u; bits != 0u; bits &= bits - 1u) {
        let shadow = frame.object_shadows[firstTrailingBit(bits)];
        let lost = shadow.directed * saturate(dot(p.normal, shadow.direction)) * object_shadow_at(shadow, p);
        light = max(light - lost, min(light, shadow.ambient));
    }
#endif
    return light + shine.diffuse;
}

