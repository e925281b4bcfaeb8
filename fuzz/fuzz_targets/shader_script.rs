//! See [`embrasure_samples::Parser::ShaderScript`].
#![no_main]

embrasure_fuzz::target!(ShaderScript);
