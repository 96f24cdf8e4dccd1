//! Joined rows, and the few things that analyses ask of them.
//!
//! A [`Table`] holds the rows. Files and SQLite keep them as [`Block`]s, column by column, and share
//! one implementation through [`Blocks`]. ClickHouse answers the same questions in SQL.

pub(crate) mod aggregate;
pub(crate) mod block;
mod builder;
mod grouper;
mod joined_rows;
pub(crate) mod label_counts;
pub(crate) mod memory;
pub(crate) mod ranking;
mod reader;
mod scan;
mod scanners;
mod segment_sums;
mod selection;
pub(crate) mod source;
mod values;

pub use aggregate::{Aggregate, Aggregation, MAX_CELLS, MAX_GROUPS, Measure, Measured, too_large};
pub use block::{Block, MAX_BLOCK_ROWS, RowRef};
pub use builder::BlockBuilder;
pub use joined_rows::blocks_of;
pub use label_counts::LabelCounts;
pub use ranking::{Order, Ranked, Ranking, TopRows};
pub use segment_sums::SegmentSums;
pub use source::{Blocks, Limits, Subset, Table};
pub use values::{Bounds, Labels, Values};

pub use crate::model::column::{Column, Derived, List};
pub use crate::model::filter::Filter;
pub use crate::model::group_key::{GroupKey, KeyValue};
pub use crate::stats::bins::KEPT_BITS;
pub use crate::stats::count::Count;
pub use crate::stats::distribution::{Distribution, MAX_UNBINNED_VALUES, Precision};
