//! See [`embrasure_samples::Parser::Quake3Bsp`].
#![no_main]

embrasure_fuzz::target!(Quake3Bsp);
