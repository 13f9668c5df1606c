//! A world's queue, as a game sees it.

mod epochs;
mod fixture;
mod frames;
mod guards;
mod play;
