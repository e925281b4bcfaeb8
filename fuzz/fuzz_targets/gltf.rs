//! See [`embrasure_samples::Parser::Gltf`].
#![no_main]

embrasure_fuzz::target!(Gltf);
