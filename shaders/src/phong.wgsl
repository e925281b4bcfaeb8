// Ambient, diffuse and specular light.

fn lit(unlit: Stack, s: Surface, front: bool) -> Stack {
    if !LIT {
        return unlit;
    }
    let normal = normalize(s.normal.xyz) * select(-1.0, 1.0, front);
    let to_eye = -normalize(s.relative);
    var diffuse = frame.ambient.rgb;
    var specular = vec3f(0.0);
    for (var i = s.numbers.z; i < s.numbers.w; i++) {
        let light = lights[i];
        let offset = light.position - frame.eye - s.relative;
        let to_light = normalize(offset);
        let fade = saturate(1.0 - dot(offset, offset) / (light.range * light.range));
        let facing = dot(normal, to_light);
        let color = light.color.rgb * select(0.0, fade * fade, facing > 0.0);
        diffuse += color * facing;
        specular += color * pow(max(dot(reflect(-to_light, normal), to_eye), 1e-6), batch.shininess);
    }
    var stack = unlit;
    stack.added = stack.added * diffuse + specular * batch.specular;
    return stack;
}

