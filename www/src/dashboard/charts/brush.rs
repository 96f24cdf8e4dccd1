//! The layer over a chart that shows a place's values and selects a range, for a mouse, a finger and the keyboard.

use std::ops::Range;
use std::sync::Arc;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

/// How many columns Page Up and Page Down move.
const PAGE_COLUMNS: usize = 10;

/// Rows count from the bottom.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub column: usize,
    pub row: usize,
}

#[derive(Clone, PartialEq)]
pub struct Selection {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
}

/// What a chart tells its brush.
pub struct Surface {
    pub label: &'static str,
    pub grid: Grid,
    /// The lines that describe a place.
    pub describe: Arc<dyn Fn(Place) -> Vec<String> + Send + Sync>,
    /// `None` for a chart in which nothing is selected.
    pub choose: Option<Arc<dyn Fn(Selection) + Send + Sync>>,
}

/// A page makes it once, so that new figures do not end a drag.
#[derive(Clone, Copy, Default)]
pub struct Brush {
    cursor: RwSignal<Option<Place>>,
    /// Where the selection under way began.
    anchor: RwSignal<Option<Place>>,
}

impl Grid {
    /// The CSS that lays a box over some cells.
    pub fn style_of(self, Selection { columns, rows }: &Selection) -> String {
        let across = |count: usize| 100.0 * count as f64 / self.columns as f64;
        let up = |count: usize| 100.0 * count as f64 / self.rows as f64;
        format!(
            "left:{:.2}%;width:{:.2}%;bottom:{:.2}%;height:{:.2}%",
            across(columns.start),
            across(columns.len()),
            up(rows.start),
            up(rows.len())
        )
    }

    fn nearest(self, place: Place) -> Place {
        Place {
            column: place.column.min(self.columns - 1),
            row: place.row.min(self.rows - 1),
        }
    }

    fn place_of(self, event: &PointerEvent) -> Option<Place> {
        let bounds = layer_of(event)?.get_bounding_client_rect();
        let across = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
        let up = (bounds.bottom() - f64::from(event.client_y())) / bounds.height();
        Some(self.nearest(Place {
            column: (across * self.columns as f64) as usize,
            row: (up * self.rows as f64) as usize,
        }))
    }

    /// `None` if the key moves nothing.
    fn after_key(self, mut place: Place, key: &str) -> Option<Place> {
        match key {
            "ArrowLeft" => place.column = place.column.saturating_sub(1),
            "ArrowRight" => place.column += 1,
            "PageUp" => place.column = place.column.saturating_sub(PAGE_COLUMNS),
            "PageDown" => place.column += PAGE_COLUMNS,
            "Home" => place.column = 0,
            "End" => place.column = self.columns,
            "ArrowDown" if self.rows > 1 => place.row = place.row.saturating_sub(1),
            "ArrowUp" if self.rows > 1 => place.row += 1,
            _ => return None,
        }
        Some(self.nearest(place))
    }

    /// The latest column and the highest row.
    fn corner(self) -> Place {
        Place {
            column: self.columns - 1,
            row: self.rows - 1,
        }
    }
}

fn layer_of(event: &PointerEvent) -> Option<Element> {
    event.current_target()?.dyn_into().ok()
}

impl Brush {
    pub fn layer(self, surface: Surface) -> AnyView {
        let Surface {
            label,
            grid,
            describe,
            choose,
        } = surface;
        let can_choose = choose.is_some();
        let finish = move || {
            let selection = self.selection(grid);
            self.anchor.set(None);
            if let Some((choose, selection)) = choose.as_ref().zip(selection) {
                choose(selection);
            }
        };
        let press = move |event: PointerEvent| {
            self.cursor.set(grid.place_of(&event));
            if can_choose && event.button() == 0 {
                self.anchor.set(grid.place_of(&event));
                layer_of(&event).map(|layer| layer.set_pointer_capture(event.pointer_id()));
            }
        };
        let release = {
            let finish = finish.clone();
            move |_| match self.anchor.get() {
                // On a chart over time, a tap only shows the values.
                Some(anchor) if grid.rows > 1 || Some(anchor) != self.cursor.get() => finish(),
                _ => self.anchor.set(None),
            }
        };
        let leave = move |event: PointerEvent| {
            if event.pointer_type() == "mouse" {
                self.clear();
            }
        };
        let key = move |event: KeyboardEvent| match event.key().as_str() {
            "Enter" => finish(),
            "Escape" => self.anchor.set(None),
            _ => self.move_by_key(grid, &event, can_choose),
        };
        let readout = move || {
            let place = grid.nearest(self.cursor.get()?);
            let lines = describe(place)
                .into_iter()
                .map(|line| view! { <p>{line}</p> });
            let side = if 2 * place.column < grid.columns {
                "readout right"
            } else {
                "readout left"
            };
            Some(view! { <div class=side>{lines.collect_view()}</div> })
        };
        view! {
            <div
                class="brush"
                role="application"
                // Leptos removes an attribute before it sets it anew, which would take the focus away with new figures.
                prop:tabIndex=0
                aria-label=label
                on:pointerdown=press
                on:pointermove=move |event| self.cursor.set(grid.place_of(&event))
                on:pointerup=release
                on:pointercancel=move |_| self.clear()
                on:pointerleave=leave
                on:focus=move |_| self.cursor.update(|cursor| *cursor = cursor.or(Some(grid.corner())))
                on:blur=move |_| self.clear()
                on:keydown=key
            >
                {move || self.selection(grid).map(|it| view! { <i class="cursor" style=grid.style_of(&it)></i> })}
                <div role="status">{readout}</div>
            </div>
        }
        .into_any()
    }

    fn clear(self) {
        self.cursor.try_set(None);
        self.anchor.try_set(None);
    }

    /// With Shift, the selection grows.
    fn move_by_key(self, grid: Grid, event: &KeyboardEvent, can_choose: bool) {
        let from = grid.nearest(self.cursor.get().unwrap_or(grid.corner()));
        let Some(to) = grid.after_key(from, &event.key()) else {
            return;
        };
        event.prevent_default();
        let anchor = self.anchor.get().unwrap_or(from);
        self.anchor
            .set((can_choose && event.shift_key()).then_some(anchor));
        self.cursor.set(Some(to));
    }

    fn selection(self, grid: Grid) -> Option<Selection> {
        let cursor = grid.nearest(self.cursor.get()?);
        let anchor = grid.nearest(self.anchor.get().unwrap_or(cursor));
        let between = |a: usize, b: usize| a.min(b)..a.max(b) + 1;
        Some(Selection {
            columns: between(anchor.column, cursor.column),
            rows: between(anchor.row, cursor.row),
        })
    }
}
