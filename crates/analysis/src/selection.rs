//! The requests that match a query, each counted once.

use firstink_core::Field;

use crate::join::{Chain, Joined, summarise};
use crate::report::group;
use crate::request::View;
use crate::sheet::letters;
use crate::{Dimension, Metric, Point, Query, Request, Vantage, turn};

pub(crate) struct Selection<'a> {
    pub point: Point,
    pub metric: Metric,
    pub views: Vec<View<'a>>,
    /// Those that match, and are left out.
    pub warm_ups: Vec<View<'a>>,
    pub joined: Vec<Joined>,
}

impl Query {
    /// `None` if no record matches.
    pub(crate) fn select<'a>(&self, requests: &'a [Request]) -> Option<Selection<'a>> {
        self.select_for(self.lead(), requests)
    }

    /// With `metric` in the place of the query's own.
    pub(crate) fn select_for<'a>(
        &self,
        metric: Option<Metric>,
        all: &'a [Request],
    ) -> Option<Selection<'a>> {
        let is_match = |view: &View| self.covers(view.request.start_ms()) && self.passes(*view);
        let requests: Vec<_> = all
            .iter()
            .filter(|request| request.views().any(|view| is_match(&view)))
            .collect();
        let joined = summarise(&requests);
        // A filter on the outcome, say, may leave only records from further in.
        let has_a_match = |point: &&Point| {
            requests
                .iter()
                .filter_map(|it| it.at(point))
                .any(|view| is_match(&view))
        };
        let point = self.choose(
            joined
                .iter()
                .map(|joined| &joined.point)
                .filter(has_a_match),
        )?;
        // A turn matches by its first request, and then counts whole.
        let mut views: Vec<_> = if metric.is_some_and(Metric::is_of_turns) {
            turn::fold(
                &all.iter()
                    .filter_map(|request| request.at(&point))
                    .collect::<Vec<_>>(),
            )
        } else {
            requests
                .iter()
                .filter_map(|request| request.at(&point))
                .collect()
        };
        views.retain(is_match);
        let (warm_ups, views) = self.split_off_warm_ups(views);
        let count = |mark: Metric| {
            views
                .iter()
                .filter(|&&view| mark.of(view).is_some())
                .count()
        };
        let metric = metric.unwrap_or_else(|| Metric::most_had(self.marks(point.vantage), count));
        Some(Selection {
            point,
            metric,
            views,
            warm_ups,
            joined,
        })
    }

    /// The metric that it names, or that its view does.
    pub(crate) fn lead(&self) -> Option<Metric> {
        self.metric.or(self.work.and_then(|work| work.lead()))
    }

    pub(crate) fn companions(&self) -> impl Iterator<Item = Metric> {
        self.work
            .into_iter()
            .flat_map(|work| work.companions())
            .copied()
    }

    /// What may lead if it names nothing. The view of a chat takes the paint itself, without the time before the request.
    pub(crate) fn marks(&self, vantage: Vantage) -> &'static [Metric] {
        &Metric::marks(vantage)[usize::from(self.work.is_some() && vantage == Vantage::Browser)..]
    }

    /// All that its report may turn out to show.
    pub(crate) fn candidate_metrics(&self) -> Vec<Metric> {
        let mut all = self.lead().map_or_else(
            || self.marks(self.vantage.unwrap_or(Vantage::Browser)).into(),
            |it| vec![it],
        );
        all.extend(
            self.companions()
                .filter(|it| !all.contains(it))
                .collect::<Vec<_>>(),
        );
        all
    }

    /// All that it filters, groups or compares by.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &Dimension> {
        self.by
            .iter()
            .chain(self.filters.iter().map(|(label, _)| label))
            .chain(self.contrast.iter().map(|it| &it.label))
    }

    pub(crate) fn passes(&self, view: View) -> bool {
        self.filters
            .iter()
            .all(|(label, value)| label.of(view).unwrap_or_default() == *value)
    }

    pub(crate) fn may_read(&self, point: &Point) -> bool {
        self.vantage.is_none_or(|vantage| vantage == point.vantage)
            && (self.hop.is_none() || self.hop == point.hop)
    }

    /// A warm-up request, unless the query asks for a phase.
    pub(crate) fn leaves_out(&self, view: View) -> bool {
        is_warm_up(view)
            && self
                .filters
                .iter()
                .all(|(label, _)| label.field() != Some(Field::Phase))
    }

    pub(crate) fn covers(&self, start_ms: Option<f64>) -> bool {
        let [since, until] = self.period;
        since.is_none_or(|since| start_ms.is_some_and(|ms| ms >= since))
            && until.is_none_or(|until| start_ms.is_some_and(|ms| ms < until))
    }

    /// The outermost that fits. Among servers that is the model server, as a log has no first token.
    pub(crate) fn choose<'a>(&self, present: impl Iterator<Item = &'a Point>) -> Option<Point> {
        let points = present.filter(|point| self.may_read(point));
        points
            .min_by_key(|point| {
                (
                    point.vantage,
                    point.vantage == Vantage::Server && point.hop.is_some(),
                )
            })
            .cloned()
    }

    /// [`Self::choose`], where the records were counted in parts.
    pub(crate) fn choose_counted<'a>(
        &self,
        chains: impl Iterator<Item = (&'a Point, Chain)>,
    ) -> Option<Point> {
        let mut points: Vec<_> = chains.filter(|(_, chain)| chain.records > 0).collect();
        points.sort_by_key(|(point, chain)| chain.order(point));
        self.choose(points.into_iter().map(|(point, _)| point))
    }

    fn split_off_warm_ups<'a>(&self, views: Vec<View<'a>>) -> (Vec<View<'a>>, Vec<View<'a>>) {
        let (mut warm_ups, mut views): (Vec<_>, Vec<_>) =
            views.into_iter().partition(|&view| self.leaves_out(view));
        if self.warm_up > 0 {
            views.sort_by_key(|view| view.request.start_ms().map(|ms| ms as u64));
            for mut same in group(&std::mem::take(&mut views), |view| self.key(view)).into_values()
            {
                views.extend(same.split_off(self.warm_up.min(same.len())));
                warm_ups.extend(same);
            }
        }
        (warm_ups, views)
    }

    /// Its value for each label that the query groups by.
    pub(crate) fn key(&self, view: View) -> Vec<Option<String>> {
        self.by.iter().map(|dimension| dimension.of(view)).collect()
    }
}

/// Nobody waited for a probe's list of models or for a background request, such as a title, so
/// these are left out with the warm-ups.
pub(crate) fn is_warm_up(view: View) -> bool {
    view.text(Field::Phase)
        .is_some_and(|phase| matches!(phase, "models" | "background") || letters(phase) == "warmup")
}
