//! Imported lightmaps are packed as baked ones are.

pub(crate) use embrasure_compile::Atlas;
