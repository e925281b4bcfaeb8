//! See [`embrasure_samples::Parser::Archive`].
#![no_main]

embrasure_fuzz::target!(Archive);
