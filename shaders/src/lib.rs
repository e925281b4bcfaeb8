//! Embrasure's WGSL: one file for each pass, and the parts they share.
//!
//! A surface shader is [`SHARED`], then one pass, then a few lines that the renderer writes for a
//! material. Those lines declare the stages' textures and define:
//!
//! - `const LIT: bool` and `const STYLED: bool`;
//! - `fn deformed(corner: Corner) -> Corner`, which calls the functions of `deform.wgsl`;
//! - `fn stack_stages(s: Surface) -> Stack`, which calls those of `stage.wgsl`.
//!
//! Every choice is passed as a constant, so the driver keeps only the code that the material uses.

/// Bindings, the vertex stage, material stages and lighting.
pub const SHARED: &str = concat!(
    include_str!("bindings.wgsl"),
    include_str!("vertex.wgsl"),
    include_str!("deform.wgsl"),
    include_str!("stage.wgsl"),
    include_str!("phong.wgsl"),
);

/// The solid pass. Entry point: `opaque`.
pub const SOLID: &str = include_str!("solid.wgsl");

/// The sky pass. Entry point: `opaque`.
pub const SKY: &str = include_str!("sky.wgsl");

/// The transparent pass. Entry points: `over` and `tint`.
pub const TRANSPARENT: &str = include_str!("transparent.wgsl");

/// A whole shader that copies a frame into a target of the other colour space.
/// Entry points: `vertex`, and `to_linear` or `to_gamma`.
pub const CONVERT: &str = include_str!("convert.wgsl");
