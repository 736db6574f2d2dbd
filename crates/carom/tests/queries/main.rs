//! Every query against brute force, on seeded shapes of every kind.

mod brute;
mod moving;
mod parts;
mod sliding;
mod still;
mod zoo;
