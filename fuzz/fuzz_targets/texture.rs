//! See [`embrasure_samples::Parser::Texture`].
#![no_main]

embrasure_fuzz::target!(Texture);
