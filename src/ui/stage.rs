//! The component that shows a [`Picture`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, MouseEvent};

use super::Frames;
use super::browser::{keep, listen, watch_size};
use super::frames::{Drawable, RedrawLevel};
use super::painter::Painter;
use crate::scene::{Area, Picture};

/// A live picture, sized by the style sheet and painted only while it is in view.
#[component]
pub fn Stage(
    frames: Frames,
    /// Gives the picture for the stage's size.
    draw: Box<dyn Fn(Area) -> Picture>,
    /// Its classes, which include `stage`.
    class: &'static str,
    /// Repaint it a few times a second, as suits a chart, and not on every frame.
    #[prop(optional)]
    calm: bool,
    /// The size at which it is drawn for a larger stage, which it is then magnified to fill.
    #[prop(optional)]
    natural: Option<Area>,
    /// Called with the id of the hit region that was pressed.
    #[prop(optional_no_strip)]
    on_pick: Option<Box<dyn Fn(u64)>>,
) -> impl IntoView {
    // A directive, because a node reference would add an effect to the element's download.
    let parts = Cell::new(Some((draw, on_pick)));
    let paint = move |element: Element| {
        if let Some((draw, on_pick)) = parts.take() {
            let painter = RefCell::new(Painter::new(element.unchecked_ref(), natural));
            // Most start in view, and are then painted once, not again when the observer says so.
            let surface = Surface { draw, calm, visible: Cell::new(true), painter };
            attach(element.unchecked_ref(), frames, Rc::new(surface), on_pick);
        }
    };
    view! { <div use:paint class=class role="img" aria-label="Loading" part="stage"></div> }
}

struct Surface {
    draw: Box<dyn Fn(Area) -> Picture>,
    calm: bool,
    visible: Cell<bool>,
    painter: RefCell<Painter>,
}

impl Drawable for Surface {
    fn show(&self, due: RedrawLevel) {
        let mut painter = self.painter.borrow_mut();
        let size = painter.size();
        if size.width() == 0.0 {
            return;
        }
        let needed = match (self.calm, painter.is_dense()) {
            (true, _) => RedrawLevel::Charts,
            (false, true) => RedrawLevel::Streams,
            (false, false) => RedrawLevel::Shapes,
        };
        if self.visible.get() && due >= needed {
            painter.paint((self.draw)(size), due >= RedrawLevel::Text);
        } else if due == RedrawLevel::Everything {
            // A screen reader can be anywhere on the page.
            painter.describe(&(self.draw)(size).summary);
        }
    }
}

impl Surface {
    /// Paints it anew. Out of view, this one picture stays, so that nothing scrolls in blank.
    fn refresh(&self) {
        let mut painter = self.painter.borrow_mut();
        painter.refresh(self.visible.get() && !self.calm);
        let size = painter.size();
        if size.width() > 0.0 {
            painter.paint((self.draw)(size), true);
        }
    }
}

fn attach(
    element: &HtmlElement,
    frames: Frames,
    surface: Rc<Surface>,
    on_pick: Option<Box<dyn Fn(u64)>>,
) {
    frames.show_on(surface.clone());

    let [resized, recoloured, shown] = [(); 3].map(|()| surface.clone());
    let mut subscriptions = vec![
        watch_size(element, Box::new(move |_| resized.refresh())),
        listen(element, "transitionend", move |_| recoloured.refresh()),
        frames.watch(
            element,
            Box::new(move |visible| {
                if shown.visible.replace(visible) != visible {
                    shown.refresh();
                }
            }),
        ),
    ];
    if let Some(on_pick) = on_pick {
        subscriptions.push(listen(element, "click", move |event| {
            let event: MouseEvent = event.unchecked_into();
            let hit = surface.painter.borrow().hit(event.offset_x(), event.offset_y());
            if let Some(id) = hit {
                on_pick(id);
            }
        }));
    }
    keep(subscriptions);
}
