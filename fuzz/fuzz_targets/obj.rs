//! See [`embrasure_samples::Parser::Obj`].
#![no_main]

embrasure_fuzz::target!(Obj);
