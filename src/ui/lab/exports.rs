//! A policy as nginx configuration, as a Redis script, and in a real limiter's syntax.

use leptos::prelude::*;

use crate::config::export::{Addresses, Export, nginx, redis_lua, snippet};
use crate::config::read_policy;
use crate::forms::limiter_menu;
use crate::limiter::Invalid;
use crate::policy::Policy;
use crate::policy::real::{LIMITERS, RealLimiter};
use crate::ui::controls::{Alert, DrawerButton, Select, fixed, live};
use crate::ui::download::DownloadButton;
use crate::ui::sharing::CopyButton;
use std::rc::Rc;

struct Target {
    label: &'static str,
    /// Given the limit and the limiter that are chosen, which only the last one asks for.
    write: fn(&Policy, usize, &'static RealLimiter) -> Result<Export, Invalid>,
}

const TARGETS: [Target; 3] = [
    Target {
        label: "Export for nginx",
        write: |policy, _, _| Ok(nginx(policy, Addresses::default())),
    },
    Target { label: "Export for Redis", write: |policy, _, _| Ok(redis_lua(policy)) },
    Target { label: "Export for another limiter", write: snippet },
];

/// Laying out more lines than this would hold the page up. Copy and Download give them all.
const MOST_LINES: usize = 400;

/// The exports of the policy in a scenario's text. None is written until it is asked for.
#[component]
pub fn Exports(scenario: Signal<String>) -> impl IntoView {
    let open = RwSignal::new(None);
    let handles = TARGETS
        .iter()
        .enumerate()
        .map(|(drawer, target)| view! { <DrawerButton class="lab-handle" label=fixed(target.label) open drawer /> });
    let (picked, picked_limit) = (RwSignal::new(None), RwSignal::new(0));
    let shown = move || {
        let drawer = open.get()?;
        let policy = match read_policy(&scenario.read()) {
            Ok(policy) => policy,
            Err(error) => return Some(fault(format!("The policy has a fault at {error}"))),
        };
        let own = policy.limits().iter().find_map(|limit| Some(limit.real.as_ref()?.limiter));
        let limiter = move || picked.get().or(own).unwrap_or(LIMITERS[0]);
        let count = policy.limits().len();
        let limit = move || Some(picked_limit.get()).filter(|&limit| limit < count).unwrap_or(0);
        let menus = (drawer == TARGETS.len() - 1).then(|| {
            let on_change = Rc::new(move |id: String| picked.set(RealLimiter::named(&id).ok()));
            let (options, value) = (limiter_menu().split_off(1), live(move || limiter().id.into()));
            let limiters = view! { <Select label="Export for" options value on_change /> };
            let on_change = Rc::new(move |place: String| picked_limit.set(place.parse().unwrap_or(0)));
            let names = policy.limits().iter().map(|limit| limit.name.clone());
            let options = Vec::from_iter((0..count).map(|place| place.to_string()).zip(names));
            let limits = (count > 1).then(|| view! { <Select label="Limit to export" options value=live(move || limit().to_string()) on_change /> });
            view! { <div class="fields">{limiters}{limits}</div> }
        });
        let written = move || match (TARGETS[drawer].write)(&policy, limit(), limiter()) {
            Ok(export) => file(export).into_any(),
            Err(invalid) => fault(invalid.message),
        };
        Some(view! { {menus}{written} }.into_any())
    };
    view! { <div class="exports"><div class="buttons">{handles.collect_view()}</div>{shown}</div> }
}

fn fault(message: String) -> AnyView {
    view! { <Alert message=live(move || message.clone()) /> }.into_any()
}

fn file(Export { file_name, text, .. }: Export) -> impl IntoView {
    let mut shown: String = text.split_inclusive('\n').take(MOST_LINES).collect();
    if shown.len() < text.len() {
        shown += "… (copy or download it for the rest)";
    }
    let saved = text.clone();
    view! {
        <figure class="snippet">
            <figcaption>
                <span><code>{file_name}</code>" starts by saying where it differs from the policy."</span>
                <span class="buttons">
                    <CopyButton label="Copy" text=Box::new(move || text.clone()) />
                    <DownloadButton label="Download" file_name text=Box::new(move || saved.clone()) />
                </span>
            </figcaption>
            <pre tabindex="0" role="region" aria-label=file_name>{shown}</pre>
        </figure>
    }
}
