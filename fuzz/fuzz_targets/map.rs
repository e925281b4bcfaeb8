//! See [`embrasure_samples::Parser::Map`].
#![no_main]

embrasure_fuzz::target!(Map);
