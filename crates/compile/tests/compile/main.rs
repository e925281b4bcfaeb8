//! The compiler, and what a scene does with its levels, checked on seeded maps against brute force.

mod building;
mod culling;
mod light;
mod maps;
mod traces;
