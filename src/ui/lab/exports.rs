//! A policy as nginx configuration and as a Redis script.

use leptos::prelude::*;

use crate::config::export::{Addresses, Export, nginx, redis_lua};
use crate::config::read_policy;
use crate::policy::Policy;
use crate::ui::controls::{Alert, DrawerButton, fixed, live};
use crate::ui::download::DownloadButton;
use crate::ui::sharing::CopyButton;

struct Target {
    label: &'static str,
    write: fn(&Policy) -> Export,
}

const TARGETS: [Target; 2] = [
    Target { label: "Export for nginx", write: |policy| nginx(policy, Addresses::default()) },
    Target { label: "Export for Redis", write: redis_lua },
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
    let shown = move || {
        let target = &TARGETS[open.get()?];
        Some(match read_policy(&scenario.read()) {
            Ok(policy) => file((target.write)(&policy)).into_any(),
            Err(error) => view! { <Alert message=live(move || format!("The policy has a fault at {error}")) /> }.into_any(),
        })
    };
    view! { <div class="exports"><div class="buttons">{handles.collect_view()}</div>{shown}</div> }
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
