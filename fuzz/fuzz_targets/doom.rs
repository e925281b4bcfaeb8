//! See [`embrasure_samples::Parser::Doom`].
#![no_main]

embrasure_fuzz::target!(Doom);
