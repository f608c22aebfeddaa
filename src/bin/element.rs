//! The download behind `<rate-lab>`, as `web/ratelab.js` calls it.

use ratelab::ui::element::ElementView;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen]
pub struct Widget(ElementView);

#[wasm_bindgen]
impl Widget {
    #[wasm_bindgen(constructor)]
    pub fn new(host: HtmlElement, frame: HtmlElement) -> Self {
        Self(ElementView::new(host, frame))
    }

    pub fn changed(&self, attribute: &str) {
        self.0.attribute_changed(attribute);
    }

    pub fn play(&self, playing: bool) {
        self.0.set_playing(playing);
    }

    pub fn reset(&self) {
        self.0.reset();
    }

    pub fn send(&self, count: &str) -> Result<(), JsError> {
        self.0.send(count).map_err(|fault| JsError::new(&fault.to_string()))
    }

    /// Below zero past the last.
    pub fn stat(&self, index: usize) -> f64 {
        self.0.stats().get(index).map_or(-1.0, |&figure| figure as f64)
    }
}

fn main() {}
