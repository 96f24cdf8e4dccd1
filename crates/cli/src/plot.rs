//! A dot for each request and a mark for each group's median, as SVG.

use firstink_analysis::{Figures, round_numbers};
use maud::{Markup, html};

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 280.0;

// These are the edges of the area that holds the dots.
const LEFT: f64 = 56.0;
const RIGHT: f64 = 540.0;
const BOTTOM: f64 = 236.0;
const TOP: f64 = 12.0;

/// How many colours `html/page.css` defines.
const COLOURS: usize = 6;

/// A larger group is drawn by an even sample of this many.
const MAX_DOTS: usize = 400;

pub struct Plot {
    /// The title of the y axis.
    pub title: &'static str,
    pub x: Axis,
    pub series: Vec<Series>,
    pub has_medians: bool,
}

/// The x axis, with its title.
pub enum Axis {
    Numbers(&'static str),
    /// A point's x is an index into these.
    Categories(&'static str, Vec<String>),
}

pub struct Series {
    pub name: String,
    pub groups: Vec<Vec<Point>>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

struct AxisLayout {
    title: &'static str,
    /// Each label with the value at which it stands.
    labels: Vec<(f64, String)>,
    min: f64,
    max: f64,
}

impl Plot {
    pub fn without_medians(self) -> Self {
        Self {
            has_medians: false,
            ..self
        }
    }

    pub fn draw(&self) -> Markup {
        let y_ticks = ticks(self.largest(|point| point.y));
        let y_max = y_ticks[y_ticks.len() - 1];
        let x_axis = self.x_axis();
        let x = |value: f64| {
            (LEFT + (RIGHT - LEFT) * (value - x_axis.min) / (x_axis.max - x_axis.min)).round()
        };
        let y = |value: f64| (BOTTOM + (TOP - BOTTOM) * value / y_max).round();
        html! {
            figure {
                figcaption {
                    b { (self.title) }
                    @for (index, series) in self.series.iter().enumerate() {
                        @if !series.name.is_empty() {
                            span class={"key c" (index % COLOURS)} { (series.name) }
                        }
                    }
                }
                svg viewBox={"0 0 " (WIDTH) " " (HEIGHT)} role="img" aria-label={(self.title) ". The table has the figures."} {
                    @for &tick in &y_ticks {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(y(tick)) y2=(y(tick)) {}
                        text x=(LEFT - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (tick_label(tick)) }
                    }
                    @for (at, label) in &x_axis.labels {
                        text x=(x(*at)) y=(BOTTOM + 18.0) text-anchor="middle" { (label) }
                    }
                    text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 38.0) text-anchor="middle" { (x_axis.title) }
                    @for index in 0..self.series.len() {
                        g class={"c" (index % COLOURS)} { (self.draw_series(index, &x, &y)) }
                    }
                }
            }
        }
    }

    fn largest(&self, coordinate: fn(&Point) -> f64) -> f64 {
        let points = self
            .series
            .iter()
            .flat_map(|series| series.groups.iter().flatten());
        points.map(coordinate).fold(0.0, f64::max)
    }

    fn x_axis(&self) -> AxisLayout {
        match &self.x {
            Axis::Numbers(title) => {
                let ticks = ticks(self.largest(|point| point.x));
                AxisLayout {
                    title,
                    labels: ticks.iter().map(|&tick| (tick, tick_label(tick))).collect(),
                    min: 0.0,
                    max: ticks[ticks.len() - 1],
                }
            }
            Axis::Categories(title, categories) => AxisLayout {
                title,
                labels: (0..)
                    .map(f64::from)
                    .zip(categories.iter().cloned())
                    .collect(),
                min: -0.5,
                max: categories.len() as f64 - 0.5,
            },
        }
    }

    fn draw_series(
        &self,
        index: usize,
        x: &impl Fn(f64) -> f64,
        y: &impl Fn(f64) -> f64,
    ) -> Markup {
        let groups = &self.series[index].groups;
        // Within a category each series has a lane of this width, and its dots are spread across the lane.
        let lane = if let Axis::Categories(_, categories) = &self.x {
            0.6_f64.min(categories.len() as f64 / 5.0) / self.series.len() as f64
        } else {
            0.0
        };
        let shift = lane * (index as f64 - (self.series.len() - 1) as f64 / 2.0);
        // Steps of the golden ratio spread any number of dots evenly.
        let spread =
            |number: usize| shift + lane * 0.7 * ((number as f64 * 0.618 + 0.5).fract() - 0.5);
        let mut medians = Vec::new();
        if self.has_medians {
            medians.extend(groups.iter().map(|points| median(points)));
        }
        html! {
            @for points in groups {
                @let step = points.len().div_ceil(MAX_DOTS);
                @for (number, point) in points.iter().step_by(step).enumerate() {
                    circle cx=(x(point.x + spread(number))) cy=(y(point.y)) r="3.5" {}
                }
            }
            @if lane > 0.0 {
                @for median in &medians {
                    @let centre = median.x + shift;
                    line x1=(x(centre - lane * 0.48)) x2=(x(centre + lane * 0.48)) y1=(y(median.y)) y2=(y(median.y)) {}
                }
            } @else {
                @let corners = medians.iter().map(|median| format!("{},{} ", x(median.x), y(median.y)));
                polyline points=(corners.collect::<String>()) {}
            }
        }
    }
}

fn median(points: &[Point]) -> Point {
    let xs: Figures = points.iter().map(|point| point.x).collect();
    let ys: Figures = points.iter().map(|point| point.y).collect();
    Point {
        x: xs.p50.unwrap_or(0.0),
        y: ys.p50.unwrap_or(0.0),
    }
}

/// Returns round numbers from zero up to the first that is not under `largest`.
fn ticks(largest: f64) -> Vec<f64> {
    let rough = (largest / 5.0).max(1.0);
    let step = round_numbers().find(|&step| step >= rough).unwrap_or(rough);
    (0..=(largest / step).ceil().max(1.0) as u32)
        .map(|index| f64::from(index) * step)
        .collect()
}

fn tick_label(number: f64) -> String {
    if number >= 1_000.0 {
        format!("{}k", number / 1000.0)
    } else {
        number.to_string()
    }
}
