//! A joined request as flat rows, so that a database can filter, group and count them by itself.
//!
//! The database only has to tell apart what differs. It hands back one row of each group, and that is
//! judged here, by the same code as any other request.

use firstink_core::{Field, Kind, Record, Value};

use crate::dimension::DERIVED;
use crate::report::has_no_content;
use crate::request::View;
use crate::{Metric, Query, Request};

/// One record of a request, with all that the request's other records add to it.
#[non_exhaustive]
pub struct Flat {
    /// Its `time` is the request's start.
    pub record: Record,
    /// How many of the request's records lie further out. `None` if it has no other.
    pub place: Option<usize>,
    /// The values of [`Self::CLASSES`].
    pub classes: [Option<String>; 4],
    /// The values of [`Self::FIGURES`], whatever the outcome.
    pub figures: [Option<f64>; 2],
}

impl Flat {
    /// Labels that are worked out from a record's figures.
    pub const CLASSES: [&str; 4] = [DERIVED[0].0, DERIVED[1].0, DERIVED[2].0, "no_content"];

    /// The metrics of one request that are no fields.
    pub const FIGURES: [Metric; 2] = [Metric::TAIL, Metric::HIT_RATE];

    /// One for each of the request's records, in their order.
    pub fn all(request: &Request) -> impl Iterator<Item = Self> {
        request.views().map(|view| Self {
            record: merged(view),
            place: view.place(),
            classes: [
                DERIVED[0].1(view),
                DERIVED[1].1(view),
                DERIVED[2].1(view),
                Some(has_no_content(view).to_string()),
            ],
            figures: Self::FIGURES.map(|metric| metric.value(view)),
        })
    }
}

fn merged(view: View) -> Record {
    let value = |field: Field| match (field, field.kind()) {
        (Field::Time, _) => view.request.start_ms().map(Value::Number),
        (Field::Tags, _) => tags(view.request),
        (_, Kind::Text) => view.text(field).map(|text| Value::Text(text.into())),
        (_, Kind::Map) => view.own.get(field).cloned(),
        _ => view.number(field).map(Value::Number),
    };
    let mut record = Record::default();
    Field::ALL
        .iter()
        .filter_map(|&field| Some((field, value(field)?)))
        .for_each(|(field, it)| record.set(field, it));
    record
}

fn tags(request: &Request) -> Option<Value> {
    let mut all = Vec::<(String, String)>::new();
    for tag in request.tags() {
        if all.iter().all(|(name, _)| *name != tag.0) {
            all.push(tag.clone());
        }
    }
    (!all.is_empty()).then_some(Value::Map(all))
}

/// Something that tells [`Flat`] rows apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Facet {
    /// The value of a field.
    Field(Field),
    /// The value of a tag.
    Tag(String),
    /// The value of one of [`Flat::CLASSES`].
    Class(&'static str),
    /// Which span of this many ms since 1970 its `time` is in.
    Every(f64),
    /// Whether its `time` is before this.
    Before(f64),
}

impl Query {
    /// Rows that agree in these and in their place count alike, but for their values.
    pub fn facets(&self) -> Vec<Facet> {
        let fields = [
            Field::Vantage,
            Field::Hop,
            Field::Outcome,
            Field::Phase,
            Field::SampleRate,
        ];
        let mut all: Vec<_> = fields.map(Facet::Field).into();
        all.extend(["cache", "no_content"].map(Facet::Class));
        for facet in self.labels().map(|label| label.facet()) {
            all.extend(Some(facet).filter(|facet| !all.contains(facet)));
        }
        all
    }
}

/// Some [`Flat`] rows that count alike.
pub struct Alike {
    example: Request,
    pub(crate) place: Option<usize>,
    pub(crate) count: i64,
}

impl Alike {
    /// What the classes and a [`Judge`](crate::Judge) read, beside the field of its metric.
    pub const NUMBERS: &[Field] = &[
        Field::Time,
        Field::Received,
        Field::LeadMs,
        Field::FirstTokenMs,
        Field::FirstContentMs,
        Field::FirstToolMs,
        Field::TotalMs,
        Field::ContentChars,
        Field::InputTokens,
        Field::CachedTokens,
        Field::Retries,
    ];

    /// `example` has their facets, and the [`Self::NUMBERS`] of one of them.
    pub fn new(example: Record, place: Option<usize>, count: i64) -> Self {
        Self {
            example: Request::new(vec![example], None),
            place,
            count,
        }
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.example.outermost()
    }
}
