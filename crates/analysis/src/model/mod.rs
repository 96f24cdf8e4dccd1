//! What a request is: its records, their join, its waterfall, and the labels and metrics of its rows.

pub mod cells;
pub mod column;
pub mod dimension;
pub mod ending;
pub mod error;
pub mod filter;
pub mod group_key;
pub mod join;
pub mod keys;
pub mod metric;
pub mod number;
pub mod point;
pub mod replacement;
pub mod request;
pub mod sampling;
pub mod time;
pub mod view;
pub mod waterfall;
