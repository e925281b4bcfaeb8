// Writes changed objects to their places, which is far cheaper than a copy command for each.

struct Change {
    place: u32,
    object: array<vec4u, 4>,
}

@group(0) @binding(0) var<storage, read> changes: array<Change>;
@group(0) @binding(1) var<storage, read_write> objects: array<array<vec4u, 4>>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&changes) {
        objects[changes[id.x].place] = changes[id.x].object;
    }
}
