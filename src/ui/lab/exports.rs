//! A policy as nginx configuration, as a Redis script, and in a real limiter's syntax.

use leptos::prelude::*;

use crate::config::export::{Addresses, Export, nginx, redis_lua, snippets};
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
    write: fn(&Policy, &'static RealLimiter) -> Result<Export, Invalid>,
}

const TARGETS: [Target; 3] = [
    Target {
        label: "Export for nginx",
        write: |policy, _| Ok(nginx(policy, Addresses::default())),
    },
    Target { label: "Export for Redis", write: |policy, _| Ok(redis_lua(policy)) },
    Target { label: "Export for another limiter", write: snippets },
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
    let picked = RwSignal::new(None);
    let limiter = move || {
        let own = || {
            read_policy(&scenario.read())
                .ok()?
                .limits()
                .iter()
                .find_map(|limit| Some(limit.real.as_ref()?.limiter))
        };
        picked.get().or_else(own).unwrap_or(LIMITERS[0])
    };
    let menu = move || {
        let on_change = Rc::new(move |id: String| picked.set(RealLimiter::named(&id).ok()));
        let (options, value) = (limiter_menu().split_off(1), live(move || limiter().id.into()));
        (open.get() == Some(TARGETS.len() - 1))
            .then(|| view! { <Select label="Export for" options value on_change /> })
    };
    let shown = move || {
        let target = &TARGETS[open.get()?];
        let policy = read_policy(&scenario.read())
            .map_err(|error| format!("The policy has a fault at {error}"));
        Some(
            match policy.and_then(|policy| {
                (target.write)(&policy, limiter()).map_err(|fault| fault.message)
            }) {
                Ok(export) => file(export).into_any(),
                Err(message) => {
                    view! { <Alert message=live(move || message.clone()) /> }.into_any()
                }
            },
        )
    };
    view! { <div class="exports"><div class="buttons">{handles.collect_view()}</div>{menu}{shown}</div> }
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
