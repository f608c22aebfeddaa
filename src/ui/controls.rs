//! The controls and readouts that every page is made of.
//!
//! Their props are signals and boxed closures, never generics, so each is compiled once.

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

use crate::limiter::{Rate, number};
use crate::policy::InputKind;

/// Milliseconds without a keystroke after which what was typed is taken.
pub const TYPING_PAUSE: u32 = 450;

/// Text that follows the signals that `text` reads.
pub fn live(text: impl Fn() -> String + Send + Sync + 'static) -> Signal<String> {
    fn derive(text: Box<dyn Fn() -> String + Send + Sync>) -> Signal<String> {
        Signal::derive(text)
    }
    derive(Box::new(text))
}

/// Text that never changes.
pub fn fixed(text: &'static str) -> Signal<String> {
    live(move || text.into())
}

/// Does `action` now and whenever a signal that it reads has changed.
pub fn effect(action: Box<dyn Fn()>) {
    Effect::new(action);
}

/// Runs only the last of the actions that it is given in quick succession.
#[derive(Clone, Default)]
pub struct Debounce(Rc<Cell<Option<Timeout>>>);

impl Debounce {
    pub fn later(&self, action: Box<dyn FnOnce()>) {
        self.0.set(Some(Timeout::new(TYPING_PAUSE, action)));
    }

    fn cancel(&self) {
        self.0.set(None);
    }
}

#[component]
pub fn Button(
    label: Signal<String>,
    on_press: Box<dyn Fn()>,
    /// `primary`, `quiet` or none.
    #[prop(optional)]
    class: &'static str,
    /// The key that does the same.
    #[prop(optional_no_strip)]
    shortcut: Option<&'static str>,
) -> impl IntoView {
    view! {
        <button type="button" part="button" class=class aria-keyshortcuts=shortcut on:click=move |_| on_press()>
            {label}
        </button>
    }
}

/// One of a few buttons, of which the chosen one is pressed.
pub fn toggle_button(
    label: &'static str,
    is_chosen: Box<dyn Fn() -> bool + Send + Sync>,
    choose: Box<dyn Fn()>,
) -> impl IntoView {
    let pressed = live(move || is_chosen().to_string());
    view! { <button type="button" aria-pressed=pressed on:click=move |_| choose()>{label}</button> }
}

/// A button that opens and closes one of a few drawers.
#[component]
pub fn DrawerButton(
    label: Signal<String>,
    /// The number of the drawer that is open.
    open: RwSignal<Option<usize>>,
    #[prop(optional)] drawer: usize,
    #[prop(default = "quiet")] class: &'static str,
) -> impl IntoView {
    let is_open = move || open.get() == Some(drawer);
    view! {
        <button type="button" class=class aria-expanded=live(move || is_open().to_string()) on:click=move |_| open.set((!is_open()).then_some(drawer))>
            {label}
        </button>
    }
}

/// A named figure, for a `<dl>`. It is hidden while its value is empty.
#[component]
pub fn Readout(
    label: Signal<String>,
    value: Signal<String>,
    /// An outcome's id, or `token`, to show its mark.
    #[prop(optional)]
    class: &'static str,
) -> impl IntoView {
    view! {
        <div part="readout" class=class aria-hidden=live(move || value.get().is_empty().to_string())>
            <dt>{label}</dt>
            <dd>{value}</dd>
        </div>
    }
}

/// A message about bad input. It takes no room while it is empty.
#[component]
pub fn Alert(message: Signal<String>) -> impl IntoView {
    let shown = live(move || (!message.get().is_empty()).to_string());
    view! { <p class="alert" part="error" role="alert" data-shown=shown>{message}</p> }
}

/// The round numbers that a slider steps through: 1 to 10, then ten steps to each power of ten.
#[derive(Clone, Copy)]
pub struct SliderScale {
    /// The highest value is ten to this power.
    pub decades: u32,
}

impl SliderScale {
    fn top(self) -> u32 {
        self.decades * 10 - 1
    }

    fn value_at(step: u32) -> u64 {
        match (step / 10).checked_sub(1) {
            None => u64::from(step) + 1,
            Some(decade) => {
                [12, 15, 20, 25, 30, 40, 50, 60, 80, 100][step as usize % 10] * 10u64.pow(decade)
            }
        }
    }

    /// Splits "100/min" or "100 per minute" into its count, rounded up, and its unit.
    fn split(text: &str) -> (u64, &str) {
        let unit =
            text.trim_start_matches(|letter| matches!(letter, '0'..='9' | ',' | '.' | '_' | ' '));
        let unit = match unit.as_bytes() {
            [b'e' | b'E', b'0'..=b'9', ..] => {
                unit[1..].trim_start_matches(|letter: char| letter.is_ascii_digit())
            }
            _ => unit,
        };
        let (count, unit) = text.split_at(text[..text.len() - unit.len()].trim_end().len());
        let count =
            number::parse_whole(count, 0, u64::MAX).or_else(|_| count.parse().map(Rate::own_count));
        (count.unwrap_or(1), unit)
    }

    fn step_of(self, text: &str) -> u32 {
        let (count, _) = Self::split(text);
        (0..self.top()).find(|&step| Self::value_at(step) >= count).unwrap_or(self.top())
    }

    /// `text` with its count at another step, in the same unit.
    fn moved(text: &str, step: u32) -> String {
        format!("{}{}", Self::value_at(step), Self::split(text).1)
    }
}

/// The control that takes a field's kind of input.
#[component]
pub fn FieldInput(
    label: &'static str,
    kind: InputKind,
    value: Signal<String>,
    on_change: Rc<dyn Fn(String)>,
    #[prop(optional_no_strip)] on_type: Option<Rc<dyn Fn(String)>>,
    #[prop(default = Signal::derive(|| false))] invalid: Signal<bool>,
    #[prop(optional)] placeholder: &'static str,
) -> impl IntoView {
    let scale = match kind {
        InputKind::Choice(options) => {
            return view! { <Select label options value on_change /> }.into_any();
        }
        InputKind::Number(decades) => Some(SliderScale { decades }),
        InputKind::Text | InputKind::List => None,
    };
    view! { <NumberField label value invalid scale placeholder on_change on_type /> }.into_any()
}

/// A number, rate or duration that can be typed, and dragged too if it has a scale.
#[component]
pub fn NumberField(
    label: &'static str,
    value: Signal<String>,
    /// Called with the text after a pause in typing, on Enter, and on each step of a drag.
    on_change: Rc<dyn Fn(String)>,
    /// Called with each keystroke, in place of `on_change` after a pause.
    #[prop(optional_no_strip)]
    on_type: Option<Rc<dyn Fn(String)>>,
    /// Whether a message about it is showing.
    #[prop(optional)]
    invalid: Option<Signal<bool>>,
    #[prop(optional_no_strip)] scale: Option<SliderScale>,
    #[prop(optional)] placeholder: &'static str,
) -> impl IntoView {
    let typing = Debounce::default();
    let (entering, on_enter, on_pause) = (typing.clone(), on_change.clone(), on_change.clone());
    let slider = scale.map(|scale| {
        let drag = move |event: web_sys::Event| {
            let step = event_target_value(&event).parse().unwrap_or(0);
            on_change(SliderScale::moved(&value.get_untracked(), step));
        };
        view! {
            <input
                type="range"
                aria-label=format!("Drag: {label}")
                aria-valuetext=value
                max=scale.top().to_string()
                prop:value=live(move || scale.step_of(&value.get()).to_string())
                on:input=drag
            />
        }
    });
    view! {
        <div class="field">
            <label>
                {label}
                <input
                    autocomplete="off"
                    spellcheck="false"
                    placeholder=placeholder
                    aria-invalid=live(move || invalid.is_some_and(|invalid| invalid.get()).to_string())
                    prop:value=value
                    on:input=move |event| {
                        let (text, on_pause) = (event_target_value(&event), on_pause.clone());
                        match &on_type {
                            Some(on_type) => on_type(text),
                            None => typing.later(Box::new(move || on_pause(text))),
                        }
                    }
                    on:change=move |event| {
                        entering.cancel();
                        on_enter(event_target_value(&event));
                    }
                />
            </label>
            {slider}
        </div>
    }
}

#[component]
pub fn Select(
    label: &'static str,
    /// Each option's value and title.
    options: Vec<(String, String)>,
    value: Signal<String>,
    on_change: Rc<dyn Fn(String)>,
    /// What follows a value that is none of the options, which a link can give.
    #[prop(optional)]
    unit: &'static str,
) -> impl IntoView {
    let ids = Vec::from_iter(options.iter().map(|(id, _)| id.clone()));
    let unlisted = (!unit.is_empty()).then(|| {
        let is_listed = move || ids.contains(&value.get());
        let title = live(move || if is_listed() { String::new() } else { value.get() + unit });
        view! { <option hidden value="" prop:selected=move || !title.get().is_empty()>{title}</option> }
    });
    let option = |(id, title): (String, String)| {
        let own = id.clone();
        view! { <option value=id prop:selected=move || value.get() == own>{title}</option> }
    };
    view! {
        <label class="field">
            {label}
            <select aria-label=label on:change=move |event| on_change(event_target_value(&event))>
                {options.into_iter().map(option).collect_view()}
                {unlisted}
            </select>
        </label>
    }
}
