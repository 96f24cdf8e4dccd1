//! The requests that match a query, each counted once.

use firstink_core::Field;

use crate::join::{Joined, summarise};
use crate::report::group;
use crate::request::View;
use crate::sheet::letters;
use crate::{Metric, Point, Query, Request, Vantage, turn};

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
        self.select_for(self.metric.or(self.work.and_then(|work| work.lead())), requests)
    }

    /// With `metric` in the place of the query's own.
    pub(crate) fn select_for<'a>(&self, metric: Option<Metric>, all: &'a [Request]) -> Option<Selection<'a>> {
        let is_match = |view: &View| {
            self.covers(view.request.start_ms())
                && self.filters.iter().all(|(dimension, value)| dimension.of(*view).unwrap_or_default() == *value)
        };
        let requests: Vec<_> = all.iter().filter(|request| request.views().any(|view| is_match(&view))).collect();
        let joined = summarise(&requests);
        let point = self.choose(&joined)?;
        // A turn matches by its first request, and then counts whole.
        let mut views: Vec<_> = if metric.is_some_and(Metric::is_of_turns) {
            turn::fold(&all.iter().filter_map(|request| request.at(&point)).collect::<Vec<_>>())
        } else {
            requests.iter().filter_map(|request| request.at(&point)).collect()
        };
        views.retain(is_match);
        let (warm_ups, views) = self.split_off_warm_ups(views);
        // The view of a chat leads with the paint itself, without the page's time before the request.
        let last = if self.work.is_some() { Field::FirstPaintMs } else { Field::WaitMs };
        let metric = metric.unwrap_or_else(|| Metric::latest_of(&views, point.vantage, last));
        Some(Selection { point, metric, views, warm_ups, joined })
    }

    fn covers(&self, start_ms: Option<f64>) -> bool {
        let [since, until] = self.period;
        since.is_none_or(|since| start_ms.is_some_and(|ms| ms >= since))
            && until.is_none_or(|until| start_ms.is_some_and(|ms| ms < until))
    }

    /// The outermost that fits. Among servers that is the model server, as a log has no first token.
    fn choose(&self, present: &[Joined]) -> Option<Point> {
        let fits = |point: &&Point| {
            self.vantage.is_none_or(|vantage| vantage == point.vantage) && (self.hop.is_none() || self.hop == point.hop)
        };
        let points = present.iter().map(|joined| &joined.point).filter(fits);
        points.min_by_key(|point| (point.vantage, point.vantage == Vantage::Server && point.hop.is_some())).cloned()
    }

    fn split_off_warm_ups<'a>(&self, views: Vec<View<'a>>) -> (Vec<View<'a>>, Vec<View<'a>>) {
        let are_asked_for = self.filters.iter().any(|(dimension, _)| dimension.field() == Some(Field::Phase));
        let (mut warm_ups, mut views): (Vec<_>, Vec<_>) =
            views.into_iter().partition(|&view| !are_asked_for && is_warm_up(view));
        if self.warm_up > 0 {
            views.sort_by_key(|view| view.request.start_ms().map(|ms| ms as u64));
            for mut same in group(&std::mem::take(&mut views), |view| self.key(view)).into_values() {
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

/// A probe's request for the list of models is no answer, and is left out with them.
pub(crate) fn is_warm_up(view: View) -> bool {
    view.text(Field::Phase).is_some_and(|phase| phase == "models" || letters(phase) == "warmup")
}
