//! The controls of a real limiter: which one, and its own options.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;

use super::controls::{FieldInput, Select, live};
use crate::forms::{limiter_menu, option_input};
use crate::policy::real::{LimiterOption, RealLimit, RealLimiter};
use crate::policy::{InputKind, LimitSpec};

/// `chosen` gives the id of the limiter, or `none`.
pub fn limiter_select(
    chosen: Signal<String>,
    choose: Box<dyn Fn(Option<&'static RealLimiter>)>,
) -> impl IntoView {
    let on_change = Rc::new(move |id: String| choose(RealLimiter::named(&id).ok()));
    view! { <Select label="Limiter" options=limiter_menu() value=chosen on_change /> }
}

/// The id that [`limiter_select`] has for a limit.
pub fn limiter_id(spec: &LimitSpec) -> String {
    spec.real.as_ref().map_or("none", |real| real.limiter.id).into()
}

/// A limit with a real limiter, as its controls read and change it.
pub struct LimiterForm {
    /// The fields as they were typed.
    pub typed: Box<dyn Fn() -> LimitSpec + Send + Sync>,
    /// What they last came to.
    pub running: Box<dyn Fn() -> Option<Arc<RealLimit>> + Send + Sync>,
    /// The option that has a fault.
    pub faulty: Box<dyn Fn() -> Option<&'static str> + Send + Sync>,
    pub edit: Box<dyn Fn(&'static LimiterOption, Option<String>) + Send + Sync>,
}

/// A control for each option that bears on the rule. What is typed waits for Enter.
pub fn option_fields(form: LimiterForm) -> impl IntoView {
    let form = Arc::new(form);
    let shown = form.clone();
    // The controls are made anew only for another limiter, so that each keeps the focus.
    let id =
        Memo::new(move |_| (shown.running)().map_or_default(|real| String::from(real.limiter.id)));
    move || {
        let options = RealLimiter::named(&id.get()).map_or(&[][..], |limiter| limiter.options);
        options.iter().map(|option| field(form.clone(), option)).collect_view()
    }
}

fn field(form: Arc<LimiterForm>, option: &'static LimiterOption) -> impl IntoView {
    let kind = option_input(option);
    let is_choice = matches!(kind, InputKind::Choice(_));
    let [shown, used, faulty] = [(); 3].map(|()| form.clone());
    let running = move |form: &LimiterForm| {
        (form.running)().filter(|real| real.limiter.option(option.name).is_ok())
    };
    let value = live(move || {
        let typed =
            (shown.typed)().real.and_then(|real| Some(real.options?.get(option.name)?.into()));
        typed.filter(|_| !is_choice).unwrap_or_else(|| {
            running(&shown).map_or_default(|real| real.values.shown(option.name))
        })
    });
    let class = live(move || {
        let is_shown = running(&used).is_some_and(|real| real.has_control(option))
            || (used.faulty)() == Some(option.name);
        if is_shown { "setting" } else { "unused" }.into()
    });
    let invalid = Signal::derive(move || (faulty.faulty)() == Some(option.name));
    let on_change = Rc::new(move |text: String| {
        (form.edit)(option, Some(text).filter(|text| !text.trim().is_empty()))
    });
    let on_type = Some(Rc::new(|_| {}) as Rc<dyn Fn(String)>);
    let placeholder = if option.kinds.len() > 1 { option.example() } else { option.default };
    view! { <div class=class><FieldInput label=option.name kind value invalid placeholder on_change on_type /></div> }
}
