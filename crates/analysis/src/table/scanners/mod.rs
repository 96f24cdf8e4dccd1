//! What one thread does with the rows of each block, for each of a table's questions.

pub mod aggregator;
pub mod label_counter;
pub mod memory_use;
mod numbers;
pub mod pair;
pub mod ranker;
pub mod scanner;
pub mod segment_adder;
pub mod selector;
