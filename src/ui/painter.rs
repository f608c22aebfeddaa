//! Puts a [`Picture`] on two canvases, with its labels as text above them.

use std::f64::consts::TAU;

use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement};
use web_sys::{ImageBitmapRenderingContext, OffscreenCanvas};

use crate::scene::{Area, Colour, Geometry, Label, Layer, Picture, Point, at};

/// The size of a label's letters, in pixels.
const FONT: f64 = 12.0;

pub(super) struct Painter {
    host: HtmlElement,
    /// The browser works on every 2D canvas of the page in every frame, changed or not. So the still
    /// layer is painted off the page, and shown as a bitmap.
    still: CanvasRenderingContext2d,
    bitmap: ImageBitmapRenderingContext,
    moving: CanvasRenderingContext2d,
    /// If not, the moving canvas has no size, and all is painted as still.
    animated: bool,
    /// An element in each colour. That has a transition, so any change of theme raises an event.
    swatches: Vec<HtmlElement>,
    colours: Vec<String>,
    spans: Vec<HtmlElement>,
    size: Area,
    natural: Option<Area>,
    zoom: f64,
    pixel_ratio: f64,
    shown: Picture,
    /// Whether both layers must be painted, whatever was shown.
    stale: bool,
}

fn append(parent: &HtmlElement, tag: &str) -> HtmlElement {
    let child = document().create_element(tag).unwrap_throw();
    _ = parent.append_child(&child);
    child.unchecked_into()
}

/// A canvas off the page has the same methods as one on it, so one set of bindings serves both.
fn context<Context: JsCast>(canvas: HtmlElement, kind: &str) -> Context {
    canvas
        .unchecked_into::<HtmlCanvasElement>()
        .get_context(kind)
        .ok()
        .flatten()
        .unwrap_throw()
        .unchecked_into()
}

impl Painter {
    pub fn new(host: &HtmlElement, natural: Option<Area>) -> Self {
        // Leptos reuses the host when it shows one stage in place of another.
        host.set_text_content(None);
        let mut swatches = Vec::new();
        for colour in Colour::ALL {
            let swatch = swatches.push_mut(append(host, "i"));
            _ = swatch.style().set_property("color", &format!("var(--{})", colour.id()));
        }
        Self {
            host: host.clone(),
            still: context(OffscreenCanvas::new(0, 0).unwrap_throw().unchecked_into(), "2d"),
            bitmap: context(append(host, "canvas"), "bitmaprenderer"),
            moving: context(append(host, "canvas"), "2d"),
            animated: false,
            swatches,
            colours: Vec::new(),
            spans: Vec::new(),
            size: Area::default(),
            natural,
            zoom: 1.0,
            pixel_ratio: 1.0,
            shown: Picture::default(),
            stale: true,
        }
    }

    pub fn size(&self) -> Area {
        self.size
    }

    pub fn is_dense(&self) -> bool {
        self.shown.dense
    }

    /// The id of the hit region at so many pixels from the host's corner.
    pub fn hit(&self, x: i32, y: i32) -> Option<u64> {
        self.shown.hit(at(f64::from(x) / self.zoom, f64::from(y) / self.zoom))
    }

    /// Takes up the host's size and colours, for the next painting.
    pub fn refresh(&mut self, animated: bool) {
        self.animated = animated;
        let [width, height] = [self.host.client_width(), self.host.client_height()].map(f64::from);
        if let Some(natural) = self.natural {
            self.zoom = natural.zoom_to(Area::new(0.0, 0.0, width, height));
            let font = (FONT * self.zoom + 0.5) as u64;
            _ = self.host.style().set_property("font-size", &format!("{font}px"));
        }
        self.size = Area::new(0.0, 0.0, width / self.zoom, height / self.zoom);
        // The labels' places depend on the zoom.
        self.shown.labels.clear();
        self.pixel_ratio = window().device_pixel_ratio();
        for (context, used) in [(&self.still, true), (&self.moving, animated)] {
            let canvas = context.canvas().unwrap_throw();
            let scale = if used { self.pixel_ratio * self.zoom } else { 0.0 };
            canvas.set_width((self.size.width() * scale + 0.5) as u32);
            canvas.set_height((self.size.height() * scale + 0.5) as u32);
            _ = context.scale(scale, scale);
            context.set_line_join("round");
        }
        self.colours.clear();
        for swatch in &self.swatches {
            let style = window().get_computed_style(swatch).ok().flatten();
            self.colours.push(
                style.and_then(|style| style.get_property_value("color").ok()).unwrap_or_default(),
            );
        }
        self.stale = true;
    }

    /// Paints the layers that changed, and the text too if `with_text`.
    pub fn paint(&mut self, mut picture: Picture, with_text: bool) {
        if with_text && window().device_pixel_ratio() != self.pixel_ratio {
            self.refresh(self.animated);
        }
        if !self.animated {
            picture.still.0.append(&mut picture.moving.0);
        }
        let stale = std::mem::take(&mut self.stale);
        if stale || picture.still != self.shown.still {
            self.fill(&self.still, &picture.still);
            let canvas: OffscreenCanvas = self.still.canvas().unwrap_throw().unchecked_into();
            if let Ok(painted) = canvas.transfer_to_image_bitmap() {
                self.bitmap.transfer_from_image_bitmap(&painted);
            }
        }
        if stale || picture.moving != self.shown.moving {
            self.fill(&self.moving, &picture.moving);
        }
        if with_text {
            self.write(picture.labels);
            self.describe(&picture.summary);
        }
        (self.shown.still, self.shown.moving, self.shown.hits) =
            (picture.still, picture.moving, picture.hits);
        self.shown.dense = picture.dense;
    }

    pub fn describe(&mut self, summary: &str) {
        if summary != self.shown.summary {
            _ = self.host.set_attribute("aria-label", summary);
            self.shown.summary = summary.into();
        }
    }

    fn write(&mut self, labels: Vec<Label>) {
        for (index, label) in labels.iter().enumerate() {
            if index == self.spans.len() {
                self.spans.push(append(&self.host, "span"));
            }
            let (span, shown) = (&self.spans[index], self.shown.labels.get(index));
            if shown.is_none_or(|shown| shown.text != label.text) {
                span.set_text_content(Some(&label.text));
            }
            let place = |label: &Label| {
                (
                    (label.point.x * self.zoom) as i32,
                    (label.point.y * self.zoom) as i32,
                    label.anchor,
                    label.tone,
                )
            };
            if shown.map(place) != Some(place(label)) {
                let (x, y, anchor, tone) = place(label);
                let shift = ["0px", "50%", "100%"][anchor as usize];
                _ = span.style().set_property("translate", &format!("calc({x}px - {shift}) {y}px"));
                span.set_class_name(
                    ["quiet", "strong", "token", "rejected", "strong large", "strong figure"]
                        [tone as usize],
                );
            }
        }
        for unused in self.spans.drain(labels.len()..) {
            unused.remove();
        }
        self.shown.labels = labels;
    }

    fn fill(&self, context: &CanvasRenderingContext2d, layer: &Layer) {
        context.clear_rect(0.0, 0.0, self.size.right + 1.0, self.size.bottom + 1.0);
        // Each of these is a call into the browser, so it is made only on a change.
        let (mut fill, mut stroke, mut opacity, mut width) = (None, None, None, None);
        for shape in &layer.0 {
            if opacity.replace(shape.opacity) != Some(shape.opacity) {
                context.set_global_alpha(shape.opacity);
            }
            let colour = &self.colours[shape.colour as usize];
            if shape.stroke == 0.0 {
                if fill.replace(shape.colour) != Some(shape.colour) {
                    context.set_fill_style_str(colour);
                }
                match shape.form {
                    // A plain rectangle is several times cheaper than a path.
                    Geometry::Block(area, 0.0) => {
                        context.fill_rect(area.left, area.top, area.width(), area.height())
                    }
                    ref form => {
                        outline(context, form);
                        context.fill();
                    }
                }
                continue;
            }
            if stroke.replace(shape.colour) != Some(shape.colour) {
                context.set_stroke_style_str(colour);
            }
            if width.replace(shape.stroke) != Some(shape.stroke) {
                context.set_line_width(shape.stroke);
            }
            if shape.dashed {
                _ = context.set_line_dash(&js_sys::Array::of1(&4.into()));
            }
            outline(context, &shape.form);
            context.stroke();
            if shape.dashed {
                _ = context.set_line_dash(&js_sys::Array::new());
            }
        }
    }
}

fn outline(context: &CanvasRenderingContext2d, form: &Geometry) {
    let through = |points: &[Point]| {
        for point in points {
            context.line_to(point.x, point.y);
        }
    };
    context.begin_path();
    match *form {
        Geometry::Disc(Point { x, y }, radius) => _ = context.arc(x, y, radius, 0.0, TAU),
        Geometry::Diamond(Point { x, y }, reach) => {
            through(&[at(x, y - reach), at(x + reach, y), at(x, y + reach), at(x - reach, y)]);
        }
        Geometry::Cross(Point { x, y }, reach) => {
            for slope in [reach, -reach] {
                context.move_to(x - reach, y - slope);
                context.line_to(x + reach, y + slope);
            }
        }
        Geometry::Block(area, corner) => {
            _ = context.round_rect_with_f64(
                area.left,
                area.top,
                area.width(),
                area.height(),
                corner,
            );
        }
        Geometry::Path(ref points) => through(points),
    }
}
