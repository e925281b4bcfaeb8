//! See [`embrasure_samples::Parser::PortalFile`].
#![no_main]

embrasure_fuzz::target!(PortalFile);
