//! Cells for things that are few enough to count.

use super::{Area, Point, at};

/// Equal square cells in the middle of an area, in rows from the top.
#[derive(Clone, Copy)]
pub struct Grid {
    pub count: usize,
    pub pitch: f64,
    columns: usize,
    pub bounds: Area,
}

impl Grid {
    /// It holds as many of `count` as fit at a pitch from `least` to `most`.
    pub fn new(area: Area, count: usize, least: f64, most: f64) -> Self {
        let fit = |length: f64| (length / least) as usize;
        let count = count.min(fit(area.width()) * fit(area.height()));
        let pitch = |columns: usize| {
            let rows = count.div_ceil(columns).max(1);
            (area.width() / columns as f64).min(area.height() / rows as f64).min(most)
        };
        // A full rectangle is worth slightly smaller cells.
        let rank = |columns| pitch(columns) * if count.is_multiple_of(columns) { 1.2 } else { 1.0 };
        let columns = (1..=count)
            .fold(1, |best, columns| if rank(columns) >= rank(best) { columns } else { best });
        let pitch = pitch(columns);
        let reach = |cells: usize| cells as f64 * pitch / 2.0;
        let bounds = Area::around(area.centre(), reach(columns), reach(count.div_ceil(columns)));
        Self { count, pitch, columns, bounds }
    }

    pub fn centre(&self, cell: usize) -> Point {
        let [row, column] = [cell / self.columns, cell % self.columns].map(|it| it as f64 + 0.5);
        at(self.bounds.left + column * self.pitch, self.bounds.top + row * self.pitch)
    }

    /// The same with its rows counted from the bottom, as a bucket fills.
    pub fn centre_from_bottom(&self, cell: usize) -> Point {
        let Point { x, y } = self.centre(cell);
        at(x, self.bounds.top + self.bounds.bottom - y)
    }
}
