//! A player that frames drive and that text follows, and the bar of buttons for it.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;

use super::controls::{Button, fixed, live};
use super::{FrameStatus, Frames};
use crate::limiter::Span;
use crate::playback::{Playable, Player};
use crate::scene::{Area, Picture};

/// The run stays outside Leptos's signals.
pub struct LivePlayer<P: 'static> {
    pub frames: Frames,
    player: StoredValue<Rc<RefCell<Player<P>>>, LocalStorage>,
}

impl<P> Clone for LivePlayer<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for LivePlayer<P> {}

impl<P: Playable> LivePlayer<P> {
    /// `step` does a frame's work.
    pub fn new(player: Player<P>, step: fn(&mut Player<P>, Span) -> FrameStatus) -> Self {
        let player = Rc::new(RefCell::new(player));
        let driven = player.clone();
        let frames = Frames::new(Box::new(move |elapsed| step(&mut driven.borrow_mut(), elapsed)));
        Self { frames, player: StoredValue::new_local(player) }
    }

    /// Does something to the player, and shows the result.
    pub fn act(self, action: &dyn Fn(&mut Player<P>)) {
        action(&mut self.player.get_value().borrow_mut());
        self.frames.wake();
    }

    /// A button's handler that does `action`.
    pub fn on_press(self, action: fn(&mut Player<P>)) -> Box<dyn Fn()> {
        Box::new(move || self.act(&action))
    }

    /// Looks at the player once.
    pub fn peek<T>(self, look: impl FnOnce(&Player<P>) -> T) -> T {
        look(&self.player.get_value().borrow())
    }

    /// Looks at the player, again whenever it has moved on.
    pub fn follow<T>(self, look: impl FnOnce(&Player<P>) -> T) -> T {
        self.frames.track();
        self.peek(look)
    }

    /// Text that follows the player.
    pub fn text(
        self,
        text: impl Fn(&Player<P>) -> String + Send + Sync + 'static,
    ) -> Signal<String> {
        // Boxed, so that the rest is compiled once.
        self.boxed_text(Box::new(text) as Box<dyn Fn(&Player<P>) -> String + Send + Sync>)
    }

    fn boxed_text(
        self,
        text: impl Fn(&Player<P>) -> String + Send + Sync + 'static,
    ) -> Signal<String> {
        live(move || self.follow(&text))
    }

    /// A stage's `draw` for this player.
    pub fn picture(
        self,
        draw: impl Fn(Area, &Player<P>) -> Picture + 'static,
    ) -> Box<dyn Fn(Area) -> Picture> {
        let player = self.player.get_value();
        Box::new(move |size| draw(size, &player.borrow()))
    }

    /// Its transport bar.
    pub fn transport(
        self,
        class: &'static str,
        actions: Vec<Action>,
        rest: AnyView,
    ) -> impl IntoView {
        let status = self.text(|player| match player.is_playing() {
            true => "Pause".into(),
            false => if player.is_over() { "Again" } else { "Play" }.into(),
        });
        transport_bar(class, status, self.on_press(Player::toggle), actions, rest)
    }
}

/// A button's label, the key that does the same, and what it does.
pub type Action = (&'static str, Option<&'static str>, Box<dyn Fn()>);

/// The button that plays and pauses, then one for each action, then the `rest`.
pub fn transport_bar(
    class: &'static str,
    label: Signal<String>,
    on_toggle: Box<dyn Fn()>,
    actions: Vec<Action>,
    rest: AnyView,
) -> impl IntoView {
    let shortcut = actions.iter().any(|action| action.1.is_some()).then_some("Space");
    let mut buttons = vec![view! { <Button class="primary" shortcut label on_press=on_toggle /> }];
    for (label, shortcut, on_press) in actions {
        buttons.push(view! { <Button label=fixed(label) shortcut on_press /> });
    }
    view! { <div class=class>{buttons}{rest}</div> }
}
