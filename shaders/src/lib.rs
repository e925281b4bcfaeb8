//! Embrasure's WGSL: one file for each pass, and the parts they share.
//!
//! A surface shader is [`SURFACE`] and a few lines that the renderer writes for a material. Those
//! declare the stages' textures and define:
//!
//! - `fn deformed(corner: Corner) -> Corner`, which calls the functions of `deform.wgsl`;
//! - `fn framed(layers: vec2u, frame: u32) -> vec2u`, which picks the frames of animated textures;
//! - `fn carrying(s: Surface) -> Surface`, which fills the members that it puts at [`CARRIED`];
//! - `fn through_first_fog(clear: Stack, s: Surface) -> Stack`, for up to four volumes;
//! - `fn cut_holes(s: Surface)`, which discards what the first stage does;
//! - `fn stack_stages(s: Surface, front: bool) -> Stack`, which calls those of `stage.wgsl`.
//!
//! Software drivers pay for branches that are not taken, so [`select`] removes what a draw does
//! not need.

/// Everything that a material's lines build on. Entry points: `vertex`, and `opaque`, `holes`,
/// `over`, `tint` or `collect`.
pub const SURFACE: &str = concat!(
    include_str!("bindings.wgsl"),
    include_str!("vertex.wgsl"),
    include_str!("deform.wgsl"),
    include_str!("stage.wgsl"),
    include_str!("light.wgsl"),
    include_str!("shadow.wgsl"),
    include_str!("finish.wgsl"),
    include_str!("fog.wgsl"),
    include_str!("solid.wgsl"),
    include_str!("transparent.wgsl"),
    include_str!("fragment_lists.wgsl"),
);

/// The comment in [`SURFACE`] that a material replaces with members of `Surface`.
pub const CARRIED: &str = "// What the material carries.";

/// Stencil shadow volumes. Entry points: `volume` with `nothing`, and `cover` with `mark`.
pub const VOLUMES: &str = concat!(
    include_str!("bindings.wgsl"),
    include_str!("cover.wgsl"),
    include_str!("volumes.wgsl")
);

/// Blends each pixel's list of fragments. Entry points: `cover`, and `over` or `tint`.
pub const UNTANGLE: &str = concat!(
    include_str!("bindings.wgsl"),
    include_str!("cover.wgsl"),
    include_str!("fragment_lists.wgsl"),
    include_str!("untangle.wgsl"),
);

/// Copies a frame into a target. Entry points: `cover`, and `copy`, `to_linear`, `to_gamma` or
/// `overdraw`.
pub const CONVERT: &str = concat!(include_str!("cover.wgsl"), include_str!("convert.wgsl"));

/// Walks the ray caster's rays. Entry point: `walk`.
pub const RAY_WALK: &str = concat!(include_str!("rays.wgsl"), include_str!("ray_walk.wgsl"));

/// Follows [`SURFACE`] in place of a material's lines, to shade what the rays hit. Entry points:
/// `cover`, and `ray_color` or `ray_depth`.
pub const RAY_SHADE: &str =
    concat!(include_str!("cover.wgsl"), include_str!("rays.wgsl"), include_str!("ray_shade.wgsl"));

/// Writes changed objects to their places. Entry point: `scatter`.
pub const SCATTER: &str = include_str!("scatter.wgsl");

/// Plain WGSL from a text with `#if`, `#else` and `#endif` lines. `#if A B` holds if either is set.
pub fn select(text: &str, is_set: impl Fn(&str) -> bool) -> String {
    let (mut kept, mut conditions) = (String::with_capacity(text.len()), Vec::new());
    for line in text.lines() {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("#if") => conditions.push(words.any(&is_set)),
            Some("#else") => conditions.last_mut().into_iter().for_each(|holds| *holds ^= true),
            Some("#endif") => _ = conditions.pop(),
            _ if conditions.contains(&false) => {}
            _ => kept.extend([line, "\n"]),
        }
    }
    kept
}
