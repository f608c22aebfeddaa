//! Taking text away from a page: by the clipboard, or as code to paste.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

use super::controls::{Button, live};

/// A button that copies text, and says whether it did.
#[component]
pub fn CopyButton(
    label: &'static str,
    text: Box<dyn Fn() -> String>,
    #[prop(default = "quiet copy")] class: &'static str,
) -> impl IntoView {
    let shown = RwSignal::new(label);
    let restore = StoredValue::new_local(None);
    let copy = move || {
        // A page that is not served securely has no clipboard.
        let written = window()
            .is_secure_context()
            .then(|| window().navigator().clipboard().write_text(&text()));
        leptos::task::spawn_local(async move {
            let copied = match written {
                Some(written) => written.await.is_ok(),
                None => false,
            };
            shown.try_set(if copied { "Copied" } else { "Can’t copy here" });
            restore.try_set_value(Some(Timeout::new(1500, move || _ = shown.try_set(label))));
        });
    };
    view! { <Button class label=live(move || shown.get().into()) on_press=Box::new(copy) /> }
}

/// Code under a caption, with a button that copies it.
#[component]
pub fn Snippet(caption: &'static str, code: Signal<String>) -> impl IntoView {
    view! {
        <figure class="snippet">
            <figcaption>{caption} <CopyButton label="Copy" text=Box::new(move || code.get_untracked()) /></figcaption>
            <pre>{code}</pre>
        </figure>
    }
}

/// An `<iframe>` tag for a page of this site.
pub fn iframe_tag(url: &str, title: &str, height: u32) -> String {
    styled_iframe_tag(url, title, height, "")
}

/// One that takes the second of its heights in a column that is narrower than `width`.
pub fn growing_iframe_tag(url: &str, title: &str, [low, high]: [u32; 2], width: u32) -> String {
    let style = format!("; height: clamp({low}px, ({width}px - 100cqw) * 999, {high}px)");
    let tag = styled_iframe_tag(url, title, low, &style);
    format!(r#"<div style="container-type: inline-size">{tag}</div>"#)
}

fn styled_iframe_tag(url: &str, title: &str, height: u32, style: &str) -> String {
    let url = url.replace('&', "&amp;");
    format!(
        r#"<iframe src="{url}" title="{title}" width="100%" height="{height}" loading="lazy" style="border: 0{style}"></iframe>"#
    )
}
