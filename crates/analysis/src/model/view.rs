//! A request as one vantage point saw it. This is where a joined row's values are worked out.

use std::borrow::Cow;

use firstink_core::{Field, Outcome, Record, Value};

use super::cells::Cells;
use super::column::{Column, Derived};
use super::dimension::{cache_state, input_bucket_of};
use super::ending::Ending;
use super::point::{Depth, Vantage, VantagePoint, first_token_ms, hop_of};
use super::request::{Request, Turn};
use super::sampling::sampling_hash;
use crate::stats::sorting::Sorting;
use crate::stats::weights::weight_class;

/// The fields that a view can have although none of the records does.
const COMPUTED_FIELDS: [Field; 3] = [Field::Vantage, Field::Time, Field::ServerFirstTokenMs];

/// The reasons that the kit gives for missing values take far less. A longer list stays in its record alone.
const MAX_MISSING_BYTES: usize = 2_000;

/// One record, with what the request's other records know of the request itself.
#[derive(Clone, Copy)]
pub struct View<'a> {
    request: &'a Request,
    /// Which of the request's records is its own.
    index: usize,
}

impl<'a> View<'a> {
    /// Returns one view for each of the request's records, from the outermost inwards.
    pub fn all(request: &'a Request) -> impl Iterator<Item = Self> {
        (0..request.records().len()).map(move |index| Self { request, index })
    }

    /// The view of the request's outermost record.
    pub fn outermost(request: &'a Request) -> Self {
        Self { request, index: 0 }
    }

    /// The record of this vantage point.
    pub fn record(self) -> &'a Record {
        &self.request.records()[self.index]
    }

    /// The record's outcome. A record without one counts as completed.
    pub fn outcome(self) -> Outcome {
        self.record().outcome().unwrap_or(Outcome::Completed)
    }

    /// Nobody waited for a probe's list of models or for a background request, such as a title, so
    /// these are left out with the warm-ups.
    pub fn is_warm_up(self) -> bool {
        let phase = self.request.label(Field::Phase).unwrap_or_default();
        let letters = phase.chars().filter(|it| it.is_alphanumeric());
        matches!(phase, "models" | "background")
            || letters.flat_map(char::to_lowercase).eq("warmup".chars())
    }

    /// The observed time to first token divided by the predicted one.
    pub fn prediction_ratio(self) -> Option<f64> {
        let predicted_ms = self.figure(Field::PredictedMs).filter(|&ms| ms > 0.0)?;
        let observed_ms = self
            .figure(Field::FirstTokenMs)
            .or_else(|| self.figure(Field::ServerFirstTokenMs))?;
        (self.outcome() != Outcome::Error).then(|| observed_ms / predicted_ms)
    }

    /// Returns a test for whether any view of the request may have a value in a column. Most fields
    /// are empty, and this is quicker than looking for each in every record.
    pub(crate) fn possible_columns(request: &Request) -> impl Fn(&Column) -> bool {
        let mut is_possible = [false; Field::ALL.len()];
        let fields = request
            .records()
            .iter()
            .flat_map(Record::iter)
            .map(|(field, _)| field);
        for field in fields.chain(COMPUTED_FIELDS) {
            is_possible[field as usize] = true;
        }
        move |column| match column {
            Column::Field(field) => is_possible[*field as usize],
            _ => true,
        }
    }

    /// The request's tags. Of two with one name, the outer record's counts.
    pub(crate) fn tags(self) -> Vec<(&'a str, &'a str)> {
        let mut all = Vec::<(&str, &str)>::new();
        for record in self.request.records() {
            let Some(Value::Map(tags)) = record.get(Field::Tags) else {
                continue;
            };
            for (name, value) in tags {
                if all.iter().all(|(known, _)| known != name) {
                    all.push((name, value));
                }
            }
        }
        all.order_by(Ord::cmp);
        all
    }

    /// The time to first token at each vantage point, if several have seen it. It is `None` for an error.
    pub(crate) fn layers(self) -> Vec<(VantagePoint, Option<f64>)> {
        let mut layers = Vec::new();
        for view in Self::all(self.request) {
            if first_token_ms(view.record()).is_some() {
                let point = VantagePoint::of(view.record());
                let ms = view.layer_ms(point.vantage);
                layers.push((point, ms));
            }
        }
        // A server may give its figure in a header, and have no record.
        let has_server = layers
            .iter()
            .any(|(point, _)| *point == VantagePoint::SERVER);
        if !has_server && self.request.innermost(Field::ServerFirstTokenMs).is_some() {
            let ms = Self::outermost(self.request).layer_ms(Vantage::Server);
            layers.push((VantagePoint::SERVER, ms));
        }
        if layers.len() > 1 { layers } else { Vec::new() }
    }

    /// The time to first token at this kind of vantage point, unless the request ended in an error.
    fn layer_ms(self, vantage: Vantage) -> Option<f64> {
        if self.outcome() == Outcome::Error {
            return None;
        }
        let field = match vantage {
            Vantage::Server => Field::ServerFirstTokenMs,
            _ => Field::FirstTokenMs,
        };
        self.figure(field).or(first_token_ms(self.record()))
    }

    fn field_text(self, field: Field) -> Option<Cow<'a, str>> {
        let text = match field {
            Field::Vantage => Some(Vantage::of(self.record()).name()),
            Field::Hop => hop_of(self.record()),
            Field::Missing => {
                let json = serde_json::to_string(self.record().get(field)?);
                return json
                    .ok()
                    .filter(|it| it.len() <= MAX_MISSING_BYTES)
                    .map(Cow::Owned);
            }
            _ if field.is_of_request() => self.request.label(field),
            _ => self.record().text(field),
        };
        text.map(Cow::Borrowed)
    }

    fn figure(self, field: Field) -> Option<f64> {
        let own = self.record();
        if let Some(number) = own.number(field) {
            return Some(number);
        }
        if field == Field::ServerFirstTokenMs
            && Depth::of(own) == Depth::ModelServer
            && let Some(ms) = first_token_ms(own)
        {
            return Some(ms);
        }
        if field.is_of_request() {
            return self.request.innermost(field);
        }
        None
    }

    fn derived_text(self, column: Derived) -> Option<Cow<'a, str>> {
        let text = match column {
            Derived::InputBucket => input_bucket_of(self.figure(Field::InputTokens)?),
            Derived::Cache => cache_state(self.hit_rate()),
            Derived::Retried if self.figure(Field::Retries) > Some(0.0) => "true",
            Derived::Retried => "false",
            Derived::Ending => return Some(Ending::of(self.record()).to_string().into()),
            Derived::WeightClass => {
                let class = weight_class(self.weight());
                return (class > 0).then(|| class.to_string().into());
            }
            Derived::TurnEnding => self.turn()?.outcome.name(),
            Derived::WarmUp if self.is_warm_up() => "true",
            Derived::Warmth => self
                .request
                .label(Field::Phase)
                .filter(|phase| matches!(*phase, "cold" | "warm"))?,
            Derived::Replayable if self.request.innermost(Field::Chunks) > Some(0.0) => "true",
            Derived::Chain => match self.request.unjoined {
                Some(cause) => cause.name(),
                None => return Some(self.index.to_string().into()),
            },
            _ => return None,
        };
        Some(text.into())
    }

    fn derived_number(self, column: Derived) -> Option<f64> {
        let own = self.record();
        match column {
            Derived::TailMs => Some(own.number(Field::TotalMs)? - own.number(Field::FirstTokenMs)?),
            Derived::IdHash => Some(sampling_hash(own.text(Field::Id)?.as_bytes())),
            Derived::VisitHash => Some(sampling_hash(
                self.request.label(Field::VisitId)?.as_bytes(),
            )),
            Derived::HitRate => self.hit_rate(),
            Derived::StarvedShare => self.starved_share(),
            Derived::PredictionRatio => self.prediction_ratio().filter(|it| it.is_finite()),
            Derived::PaintStandInMs if own.get(Field::FirstPaintMs).is_none() => {
                self.unpainted_ms()
            }
            Derived::WaitStandInMs if own.get(Field::WaitMs).is_none() => {
                Some(own.number(Field::LeadMs).unwrap_or(0.0) + self.unpainted_ms()?)
            }
            Derived::TurnMs => self.turn()?.ms,
            Derived::TurnSteps => Some(self.turn()?.steps.into()),
            _ => None,
        }
    }

    fn unpainted_ms(self) -> Option<f64> {
        if Ending::of(self.record()).was_hidden() {
            self.record().number(Field::FirstContentMs)
        } else {
            self.record().number(Field::TotalMs)
        }
    }

    /// The share of the prompt that was cached.
    fn hit_rate(self) -> Option<f64> {
        let input = self.figure(Field::InputTokens).filter(|&it| it > 0.0)?;
        Some(self.figure(Field::CachedTokens)? / input)
    }

    /// The share of the time from the first text to the end in which the reader had nothing to read.
    fn starved_share(self) -> Option<f64> {
        let own = self.record();
        let on_screen = own
            .number(Field::PaintStarvedMs)
            .zip(own.number(Field::FirstPaintMs));
        let on_the_wire = own
            .number(Field::ReaderStarvedMs)
            .zip(own.number(Field::FirstContentMs));
        let (starved_ms, first_ms) = on_screen.or(on_the_wire)?;
        let last_paint_ms = own.number(Field::LastPaintMs).unwrap_or(0.0);
        let reading_ms = own.number(Field::TotalMs)?.max(last_paint_ms) - first_ms;
        Some((starved_ms / reading_ms.max(1.0)).min(1.0))
    }

    fn turn(self) -> Option<Turn> {
        self.request.turns[self.index]
    }
}

/// A view has no cells for lists, except for single tags.
impl Cells for View<'_> {
    fn text(&self, column: &Column) -> Option<Cow<'_, str>> {
        match column {
            Column::Field(field) => self.field_text(*field),
            Column::Derived(derived) => self.derived_text(*derived),
            Column::Tag(name) => {
                let mut records = self.request.records().iter();
                let tag = records.find_map(|record| record.entry(Field::Tags, name));
                tag.map(Cow::Borrowed)
            }
            Column::Names(_) | Column::Item(..) => None,
        }
    }

    fn number(&self, column: &Column) -> Option<f64> {
        match column {
            Column::Field(Field::Time) => self.request.start_ms(),
            Column::Field(field) => self.figure(*field),
            Column::Derived(derived) => self.derived_number(*derived),
            _ => None,
        }
    }
}
