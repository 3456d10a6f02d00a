//! The player `mcts:N`: Monte Carlo tree search, in many games at once. The root is searched by
//! sequential halving (Danihelka and others, 2022), and the nodes below it by PUCT. Results that
//! are certain are passed up as such, so enough simulations solve a position.

mod guide;
mod player;
mod playouts;
mod root;
#[cfg(test)]
mod tests;
mod tree;

pub(super) use guide::Guide;
pub use player::MAX_SIMULATIONS;
pub(super) use player::Mcts;
pub(super) use playouts::Playouts;
