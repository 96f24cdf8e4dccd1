//! The layer over a chart that shows a cell's values and selects a range, for a mouse, a finger and the keyboard.

use std::ops::Range;
use std::sync::Arc;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

/// How many columns Page Up and Page Down move.
const PAGE_COLUMNS: usize = 10;

/// A cell of a chart's grid. Rows count from the bottom.
#[derive(Clone, Copy, PartialEq)]
pub struct GridCell {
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
pub struct BrushOptions {
    pub label: &'static str,
    pub grid: Grid,
    /// The lines that describe a cell.
    pub describe: Arc<dyn Fn(GridCell) -> Vec<String> + Send + Sync>,
    /// Handles a finished selection. It is `None` for a chart in which nothing can be selected.
    pub choose: Option<Arc<dyn Fn(Selection) + Send + Sync>>,
}

/// The state of the layer. A page makes it once, so that new figures do not end a drag.
#[derive(Clone, Copy, Default)]
pub struct Brush {
    cursor: RwSignal<Option<GridCell>>,
    /// Where the selection under way began.
    anchor: RwSignal<Option<GridCell>>,
}

/// What an arrow key does.
#[derive(Clone, Copy)]
enum KeyMove {
    /// It moves the cursor, and drops any selection.
    Cursor,
    /// It extends the selection.
    Extend,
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

    fn clamp(self, cell: GridCell) -> GridCell {
        GridCell {
            column: cell.column.min(self.columns - 1),
            row: cell.row.min(self.rows - 1),
        }
    }

    fn cell_under(self, event: &PointerEvent) -> Option<GridCell> {
        let bounds = layer_of(event)?.get_bounding_client_rect();
        let across = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
        let up = (bounds.bottom() - f64::from(event.client_y())) / bounds.height();
        Some(self.clamp(GridCell {
            column: (across * self.columns as f64) as usize,
            row: (up * self.rows as f64) as usize,
        }))
    }

    /// Returns `None` if the key moves nothing.
    fn after_key(self, mut cell: GridCell, key: &str) -> Option<GridCell> {
        match key {
            "ArrowLeft" => cell.column = cell.column.saturating_sub(1),
            "ArrowRight" => cell.column += 1,
            "PageUp" => cell.column = cell.column.saturating_sub(PAGE_COLUMNS),
            "PageDown" => cell.column += PAGE_COLUMNS,
            "Home" => cell.column = 0,
            "End" => cell.column = self.columns,
            "ArrowDown" if self.rows > 1 => cell.row = cell.row.saturating_sub(1),
            "ArrowUp" if self.rows > 1 => cell.row += 1,
            _ => return None,
        }
        Some(self.clamp(cell))
    }

    /// The latest column and the highest row.
    fn corner(self) -> GridCell {
        GridCell {
            column: self.columns - 1,
            row: self.rows - 1,
        }
    }
}

fn layer_of(event: &PointerEvent) -> Option<Element> {
    event.current_target()?.dyn_into().ok()
}

impl Brush {
    pub fn layer(self, options: BrushOptions) -> AnyView {
        let BrushOptions {
            label,
            grid,
            describe,
            choose,
        } = options;
        let can_choose = choose.is_some();
        let finish = move || {
            let selection = self.selection(grid);
            self.anchor.set(None);
            if let Some(choose) = &choose
                && let Some(selection) = selection
            {
                choose(selection);
            }
        };
        let press = move |event: PointerEvent| {
            self.cursor.set(grid.cell_under(&event));
            if can_choose && event.button() == 0 {
                self.anchor.set(grid.cell_under(&event));
                if let Some(layer) = layer_of(&event) {
                    let _ = layer.set_pointer_capture(event.pointer_id());
                }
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
            _ if can_choose && event.shift_key() => self.move_by_key(grid, &event, KeyMove::Extend),
            _ => self.move_by_key(grid, &event, KeyMove::Cursor),
        };
        let focus = move |_| {
            self.cursor.update(|cursor| {
                cursor.get_or_insert(grid.corner());
            });
        };
        let readout = move || {
            let cell = grid.clamp(self.cursor.get()?);
            let lines = describe(cell)
                .into_iter()
                .map(|line| view! { <p>{line}</p> });
            let side = if 2 * cell.column < grid.columns {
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
                on:pointermove=move |event| self.cursor.set(grid.cell_under(&event))
                on:pointerup=release
                on:pointercancel=move |_| self.clear()
                on:pointerleave=leave
                on:focus=focus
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

    fn move_by_key(self, grid: Grid, event: &KeyboardEvent, kind: KeyMove) {
        let from = grid.clamp(self.cursor.get().unwrap_or(grid.corner()));
        let Some(to) = grid.after_key(from, &event.key()) else {
            return;
        };
        event.prevent_default();
        let anchor = match kind {
            KeyMove::Cursor => None,
            KeyMove::Extend => Some(self.anchor.get().unwrap_or(from)),
        };
        self.anchor.set(anchor);
        self.cursor.set(Some(to));
    }

    fn selection(self, grid: Grid) -> Option<Selection> {
        let cursor = grid.clamp(self.cursor.get()?);
        let anchor = grid.clamp(self.anchor.get().unwrap_or(cursor));
        let between = |a: usize, b: usize| a.min(b)..a.max(b) + 1;
        Some(Selection {
            columns: between(anchor.column, cursor.column),
            rows: between(anchor.row, cursor.row),
        })
    }
}
