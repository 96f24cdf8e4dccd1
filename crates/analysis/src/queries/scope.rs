//! The rows that a query means: those that match, at one vantage point, without the warm-ups.

use firstink_core::Field;

use super::joined::{PointCounts, count_points, count_points_and_joins};
use super::query::Query;
use super::summary::{MetricQuestion, Subgroup};
use crate::model::column::{Column, Derived};
use crate::model::ending::Ending;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::{Metric, Origin, Reading};
use crate::model::point::{Vantage, VantagePoint};
use crate::model::sampling::sample_filter;
use crate::stats::distribution::Precision;
use crate::stats::sorting::Sorting;
use crate::stats::weights::WeightCap;
use crate::table::aggregate::{Aggregate, Aggregation};
use crate::table::block::Block;
use crate::table::ranking::{Order, Ranking};
use crate::table::source::{Subset, Table};

const WARM_UP: Column = Column::Derived(Derived::WarmUp);

#[derive(Clone)]
pub struct Scope<'a> {
    pub table: &'a dyn Table,
    pub point: VantagePoint,
    pub metric: Metric,
    /// The filters that pass the rows that count.
    pub filters: Vec<Filter>,
    /// The filters for the warm-ups, which match but are left out. No row passes two of the lists.
    pub warm_ups: Vec<Vec<Filter>>,
    /// How many rows match at the vantage point. Narrowing leaves this as it is.
    pub row_count: usize,
    pub precision: Precision,
}

impl<'a> Scope<'a> {
    /// `None` if no row matches.
    pub fn of(query: &Query, table: &'a dyn Table) -> Result<Option<Self>, QueryError> {
        Self::for_metric(query, query.lead(), table)
    }

    /// Like [`Self::of`], with `metric` in place of the query's own. Without a metric, it takes the
    /// mark that the rows usually have.
    pub fn for_metric(
        query: &Query,
        metric: Option<Metric>,
        table: &'a dyn Table,
    ) -> Result<Option<Self>, QueryError> {
        let Some(point_counts) = outermost(query, table)? else {
            return Ok(None);
        };
        let is_exact = query.is_exact || point_counts.records <= table.limits().exact_rows;
        let hop = point_counts.point.hop.as_deref().unwrap_or_default();
        let mut scope = Self {
            table,
            metric: metric.unwrap_or(Metric::FIRST_TOKEN),
            filters: filters_at(query, point_counts.point.vantage, Some(hop)),
            warm_ups: Vec::new(),
            row_count: point_counts.records,
            precision: if is_exact {
                Precision::Exact
            } else {
                Precision::Rounded
            },
            point: point_counts.point,
        };
        // A turn matches by its first request, and then counts whole.
        if scope.metric.is_of_turns() {
            scope
                .filters
                .push(Filter::has_number(Metric::TURN_STEPS.column()));
        }
        if point_counts.warm_ups > 0 && !query.names_a_phase() {
            scope.leave_out(Filter::is(WARM_UP, "true"), Filter::is(WARM_UP, ""));
        }
        if query.warm_up > 0 {
            scope.leave_out_first(query)?;
        }
        if metric.is_none() {
            scope.metric = scope.usual_mark(query.marks(scope.point.vantage))?;
        }
        Ok(Some(scope))
    }

    /// Those of its rows that also pass these filters.
    pub fn narrowed(&self, filters: impl IntoIterator<Item = Filter>) -> Self {
        let mut scope = self.clone();
        scope.filters.extend(filters);
        scope
    }

    /// Leaves out the rows whose weight is not believed. This is for figures that the table weighs
    /// itself.
    pub fn without_capped_rows(&self, cap: WeightCap) -> Self {
        self.narrowed([Filter::NotBelow(Column::SAMPLE_RATE, cap.least_rate())])
    }

    /// The share of its rows that a sample takes.
    pub fn sampled_share(&self) -> f64 {
        (self.table.limits().sampled_rows as f64 / self.row_count as f64).min(1.0)
    }

    /// Its rows with these columns, their weight and the columns of its metric.
    pub fn select(&self, columns: Vec<Column>) -> Result<Block, QueryError> {
        self.table
            .select(&self.filters, &self.with_metric_columns(columns))
    }

    /// These columns, the weight, and the columns of its metric.
    pub fn with_metric_columns(&self, mut columns: Vec<Column>) -> Vec<Column> {
        columns.push(Column::SAMPLE_RATE);
        columns.extend(self.metric.columns());
        columns.order_by(Ord::cmp);
        columns.dedup();
        columns
    }

    /// Like [`Self::select`], but takes an even sample if the rows are many.
    pub fn sample(&self, columns: Vec<Column>) -> Result<Block, QueryError> {
        let share = self.sampled_share();
        if share < 1.0 {
            self.narrowed([sample_filter(Column::ID_HASH, share)])
                .select(columns)
        } else {
            self.select(columns)
        }
    }

    pub fn is_approximate(&self) -> bool {
        self.precision == Precision::Rounded
    }

    /// Asks for the scope's metric by these keys.
    pub fn question(&self, keys: impl Into<Vec<GroupKey>>) -> MetricQuestion {
        MetricQuestion::new(self.metric, keys)
    }

    /// Answers several questions in one pass over the rows.
    pub fn ask<const N: usize>(
        &self,
        questions: [MetricQuestion; N],
    ) -> Result<[Vec<Subgroup>; N], QueryError> {
        let aggregations = self.aggregations(&questions);
        let aggregates = self.table.aggregate(&self.filters, &aggregations)?;
        Ok(answers(&questions, aggregates))
    }

    /// Like [`Self::ask`], and selects some of the rows in the same pass.
    pub fn ask_and_select<const N: usize>(
        &self,
        questions: [MetricQuestion; N],
        subset: &Subset,
    ) -> Result<([Vec<Subgroup>; N], Block), QueryError> {
        let aggregations = self.aggregations(&questions);
        let (aggregates, rows) =
            self.table
                .aggregate_and_select(&self.filters, &aggregations, subset)?;
        Ok((answers(&questions, aggregates), rows))
    }

    fn aggregations(&self, questions: &[MetricQuestion]) -> Vec<Aggregation> {
        let all = questions.iter();
        all.map(|it| it.aggregation(self.precision)).collect()
    }

    fn leave_out(&mut self, left_out: Filter, others: Filter) {
        self.warm_ups.push(self.narrowed([left_out]).filters);
        self.filters.push(others);
    }

    /// Leaves out the first requests of each of the query's groups.
    fn leave_out_first(&mut self, query: &Query) -> Result<(), QueryError> {
        let ranking = Ranking {
            by: Column::TIME,
            order: Order::Ascending,
            per: query.by.iter().map(|label| label.key()).collect(),
            count: query.warm_up,
        };
        let first = self.table.rank(&self.filters, &ranking)?;
        let mut serials: Vec<_> = first.iter().map(|row| row.serial).collect();
        serials.order_by(Ord::cmp);
        self.leave_out(Filter::Among(serials.clone()), Filter::NotAmong(serials));
        Ok(())
    }

    /// Returns the first of `marks` that is more than half as common as the most common one.
    fn usual_mark(&self, marks: &[Metric]) -> Result<Metric, QueryError> {
        let has_mark = |mark: &Metric| GroupKey::Band(mark.column(), Vec::new());
        let mut keys: Vec<_> = marks.iter().map(has_mark).collect();
        keys.push(GroupKey::Label(Column::Derived(Derived::Ending)));
        let aggregates = self
            .table
            .aggregate(&self.filters, &[Aggregation::counting(keys)])?;
        let mut counts = vec![0; marks.len()];
        for (key, rows) in aggregates.iter().flat_map(|it| &it.0) {
            let ending = Ending::parse(key[marks.len()].label());
            for (index, mark) in marks.iter().enumerate() {
                let would_count = mark.reading(ending, Origin::Value) == Reading::Counted;
                if would_count && key[index] != KeyValue::None {
                    counts[index] += rows.others.n;
                }
            }
        }
        let most = counts.iter().max().copied().unwrap_or(0);
        let usual = counts.iter().position(|count| count * 2 > most);
        Ok(marks[usual.unwrap_or(0)])
    }
}

fn answers<const N: usize>(
    questions: &[MetricQuestion; N],
    aggregates: Vec<Aggregate>,
) -> [Vec<Subgroup>; N] {
    let mut aggregates = aggregates.into_iter();
    let answer =
        |question: &MetricQuestion| question.subgroups(aggregates.next().unwrap_or_default());
    questions.each_ref().map(answer)
}

/// The outermost vantage point that fits the query and has a match. A filter on the outcome, say, may
/// leave only records from further in.
fn outermost(query: &Query, table: &dyn Table) -> Result<Option<PointCounts>, QueryError> {
    let fits = |vantage: &Vantage| query.vantage.is_none_or(|wanted| wanted == *vantage);
    for vantage in Vantage::ALL.into_iter().filter(fits) {
        let filters = filters_at(query, vantage, query.hop.as_deref());
        let mut points = count_points(table, &filters)?;
        if points.len() > 1 {
            points = count_points_and_joins(table, &filters)?;
        }
        // Among servers, the model server is preferred, since a log has no first token.
        let is_a_log = |it: &PointCounts| vantage == Vantage::Server && it.point.hop.is_some();
        if let Some(point_counts) = points.into_iter().min_by_key(is_a_log) {
            return Ok(Some(point_counts));
        }
    }
    Ok(None)
}

/// The query's filters at a vantage point. `None` stands for any hop, and the empty text for none.
fn filters_at(query: &Query, vantage: Vantage, hop: Option<&str>) -> Vec<Filter> {
    let mut filters = vec![Filter::is(Column::Field(Field::Vantage), vantage.name())];
    if let Some(hop) = hop {
        filters.push(Filter::is(Column::Field(Field::Hop), hop));
    }
    filters.extend(query.row_filters());
    filters
}
