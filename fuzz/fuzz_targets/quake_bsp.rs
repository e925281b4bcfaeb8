//! See [`embrasure_samples::Parser::QuakeBsp`].
#![no_main]

embrasure_fuzz::target!(QuakeBsp);
