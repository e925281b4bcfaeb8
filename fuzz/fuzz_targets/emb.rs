//! See [`embrasure_samples::Parser::Emb`].
#![no_main]

embrasure_fuzz::target!(Emb);
