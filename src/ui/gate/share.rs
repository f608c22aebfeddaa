//! Taking a picture to an audience: as a link, on the whole window, or as a file.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlImageElement, OffscreenCanvas};

use super::{GateSession, link};
use crate::scene::slides::Slide;
use crate::scene::{Colour, svg};
use crate::ui::address::Address;
use crate::ui::browser::find;
use crate::ui::controls::{Button, fixed};
use crate::ui::download::{save, save_blob};
use crate::ui::sharing::CopyButton;

/// A PNG has so many pixels to each of its picture's, to be sharp on a slide.
const PNG_SCALE: f64 = 2.5;

fn viewing(address: Address, view: Signal<String>) -> Address {
    address.with("view", Some(&*view.get_untracked()).filter(|view| !view.is_empty()))
}

/// Its link holds the settings that run, and the requests that were sent by hand.
pub(super) fn copy_link(session: GateSession, view: Signal<String>) -> impl IntoView {
    let text = move || {
        let sound = session.settings.read_untracked().reading.sound.clone();
        viewing(link::address(&session.peek(|player| player.with_sent(sound))), view).url()
    };
    view! { <CopyButton label="Copy link" text=Box::new(text) /> }
}

/// It goes to an address of its own, so that Back leaves it.
#[component]
pub(super) fn PresentButton(session: GateSession, view: Signal<String>) -> impl IntoView {
    let present = move || {
        let address = link::address(&session.settings.read_untracked().fields).with_presentation();
        _ = location().set_hash(&viewing(address, view).with("present", Some("1")).hash());
    };
    view! { <Button label=fixed("Present") on_press=Box::new(present) /> }
}

#[component]
pub(super) fn SaveButtons(slide: Box<dyn Fn() -> Slide>) -> impl IntoView {
    let slide = Rc::<dyn Fn() -> Slide>::from(slide);
    let button = move |label, save: fn(String)| {
        let slide = slide.clone();
        let on_press = Box::new(move || save(svg::write(&slide(), &colours())));
        view! { <Button class="quiet" label=fixed(label) on_press /> }
    };
    vec![
        button("Save picture as SVG", |svg| save("ratelab.svg", &svg)),
        button("Save as PNG", |svg| {
            leptos::task::spawn_local(async move { save_png(&svg).await.unwrap_throw() })
        }),
    ]
}

/// The colours of the page's theme, from the elements by which a stage finds them.
fn colours() -> Vec<String> {
    let colour = |number: usize| {
        let swatch = find(&format!(".stage > i:nth-child({number})"))?;
        window().get_computed_style(&swatch).ok()??.get_property_value("color").ok()
    };
    (1..=Colour::ALL.len()).map(|number| colour(number).unwrap_or_default()).collect()
}

async fn save_png(svg: &str) -> Result<(), JsValue> {
    let image = HtmlImageElement::new()?;
    image.set_src(&format!(
        "data:image/svg+xml,{}",
        String::from(js_sys::encode_uri_component(svg))
    ));
    image.decode().await?;
    let [width, height] = [image.width(), image.height()].map(|size| f64::from(size) * PNG_SCALE);
    let canvas = OffscreenCanvas::new(width as u32, height as u32)?;
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.unwrap_throw().unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
    save_blob("ratelab.png", &canvas.convert_to_blob()?.await?.unchecked_into::<Blob>());
    Ok(())
}
