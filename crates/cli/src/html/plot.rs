//! A dot for each request and a mark for each group's median, as SVG.

use firstink_analysis::{Figures, round_numbers};
use maud::{Markup, html};

const SIZE: [f64; 2] = [560.0, 280.0];

/// The left and right edge of the dots' area, and its bottom and top.
const AREA: [[f64; 2]; 2] = [[56.0, 540.0], [236.0, 12.0]];

/// As many as `page.css` has.
const COLOURS: usize = 6;

/// A larger group is drawn by an even sample of this many.
const MAX_DOTS: usize = 400;

pub struct Plot {
    /// What goes upwards.
    pub title: &'static str,
    pub x: Axis,
    pub series: Vec<Series>,
    pub has_medians: bool,
}

/// Each with its title.
pub enum Axis {
    Numbers(&'static str),
    /// A point's x is an index into these.
    Kinds(&'static str, Vec<String>),
}

pub struct Series {
    pub name: String,
    pub groups: Vec<Vec<[f64; 2]>>,
}

impl Plot {
    pub fn without_medians(self) -> Self {
        Self {
            has_medians: false,
            ..self
        }
    }

    pub fn draw(&self) -> Markup {
        let ([left, right], [bottom, top]) = (AREA[0], AREA[1]);
        let [x_ticks, y_ticks] = [0, 1].map(|axis| {
            ticks(
                self.series
                    .iter()
                    .flat_map(|it| it.groups.iter().flatten())
                    .map(|point| point[axis])
                    .fold(0.0, f64::max),
            )
        });
        let y = |value: f64| (bottom + (top - bottom) * value / y_ticks[y_ticks.len() - 1]).round();
        let (x_title, x_labels, x_range): (_, Vec<_>, _) = match &self.x {
            Axis::Numbers(title) => (
                title,
                x_ticks.iter().map(|&it| (it, short(it))).collect(),
                [0.0, x_ticks[x_ticks.len() - 1]],
            ),
            Axis::Kinds(title, kinds) => (
                title,
                (0..).map(f64::from).zip(kinds.iter().cloned()).collect(),
                [-0.5, kinds.len() as f64 - 0.5],
            ),
        };
        let x = |value: f64| {
            (left + (right - left) * (value - x_range[0]) / (x_range[1] - x_range[0])).round()
        };
        html! {
            figure {
                figcaption {
                    b { (self.title) }
                    @for (index, series) in self.series.iter().enumerate().filter(|(_, it)| !it.name.is_empty()) {
                        span class={"key c" (index % COLOURS)} { (series.name) }
                    }
                }
                svg viewBox={"0 0 " (SIZE[0]) " " (SIZE[1])} role="img" aria-label={(self.title) ". The table has the figures."} {
                    @for &tick in &y_ticks {
                        line.grid x1=(left) x2=(right) y1=(y(tick)) y2=(y(tick)) {}
                        text x=(left - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (short(tick)) }
                    }
                    @for (at, label) in &x_labels { text x=(x(*at)) y=(bottom + 18.0) text-anchor="middle" { (label) } }
                    text x=((left + right) / 2.0) y=(bottom + 38.0) text-anchor="middle" { (x_title) }
                    @for index in 0..self.series.len() { g class={"c" (index % COLOURS)} { (self.dots(index, &x, &y)) } }
                }
            }
        }
    }

    fn dots(&self, index: usize, x: &impl Fn(f64) -> f64, y: &impl Fn(f64) -> f64) -> Markup {
        let groups = &self.series[index].groups;
        // In a kind's slot each series has a lane, and its dots are spread across that.
        let lane = if let Axis::Kinds(_, kinds) = &self.x {
            0.6_f64.min(kinds.len() as f64 / 5.0) / self.series.len() as f64
        } else {
            0.0
        };
        let shift = lane * (index as f64 - (self.series.len() - 1) as f64 / 2.0);
        let spread =
            |number: usize| shift + lane * 0.7 * ((number as f64 * 0.618 + 0.5).fract() - 0.5);
        let median = |points: &Vec<[f64; 2]>| {
            [0, 1].map(|axis| {
                points
                    .iter()
                    .map(|it| it[axis])
                    .collect::<Figures>()
                    .p50
                    .unwrap_or(0.0)
            })
        };
        let medians: Vec<_> = groups
            .iter()
            .filter(|_| self.has_medians)
            .map(median)
            .collect();
        html! {
            @for points in groups { @for (number, [a, b]) in points.iter().step_by(points.len().div_ceil(MAX_DOTS)).enumerate() {
                circle cx=(x(a + spread(number))) cy=(y(*b)) r="3.5" {}
            } }
            @if lane > 0.0 {
                @for [a, b] in &medians { line x1=(x(a + shift - lane * 0.48)) x2=(x(a + shift + lane * 0.48)) y1=(y(*b)) y2=(y(*b)) {} }
            } @else {
                polyline points=(medians.iter().map(|[a, b]| format!("{},{} ", x(*a), y(*b))).collect::<String>()) {}
            }
        }
    }
}

/// Round numbers from zero, up to the first that is not under `largest`.
fn ticks(largest: f64) -> Vec<f64> {
    let rough = (largest / 5.0).max(1.0);
    let step = round_numbers().find(|&step| step >= rough).unwrap_or(rough);
    (0..=(largest / step).ceil().max(1.0) as u32)
        .map(|index| f64::from(index) * step)
        .collect()
}

fn short(number: f64) -> String {
    if number >= 1_000.0 {
        format!("{}k", number / 1000.0)
    } else {
        number.to_string()
    }
}
