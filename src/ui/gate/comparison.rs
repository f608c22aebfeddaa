//! The comparison as the gate page shows it: in panels or over time, with traffic to try.

use leptos::prelude::*;

use super::over_time;
use super::placing::RequestEditor;
use super::share::{PresentButton, SaveButtons, copy_link};
use super::widget::buttons;
use super::{GateSession, Panels, link};
use crate::playback::gate::{EXERCISES, GateSpec, PlacedRequests};
use crate::scene::slides::Slide;
use crate::scene::words;
use crate::ui::address::{Address, navigated};
use crate::ui::browser::{find, keep, listen};
use crate::ui::controls::{effect, live, toggle_button};

/// Each view's name in the address, and its title.
const VIEWS: [(&str, &str); 2] = [("compare", "Panels"), ("over-time", "Over time")];

#[component]
pub fn Comparison(session: GateSession) -> impl IntoView {
    let (over_time, address) = (RwSignal::new(false), navigated());
    effect(Box::new(move || {
        let address = address.read();
        match address.get("view") {
            _ if !address.path.is_empty() => {}
            Some(view) => over_time.set(view == VIEWS[1].0),
            None => over_time.update(|shown| *shown |= address.get("at").is_some()),
        }
    }));
    // A link to a view opens at it.
    if Address::current().get("view").is_some() && window().scroll_y() == Ok(0.0) {
        find("#comparison-title").inspect(|title| title.scroll_into_view());
    }
    let view = live(move || VIEWS[usize::from(over_time.get())].0.into());
    let show = move |place: usize| {
        over_time.set(place == 1);
        Address::current().with("view", Some(VIEWS[place].0)).replace();
    };
    let views = [0, 1].map(|place| {
        toggle_button(
            VIEWS[place].1,
            Box::new(move || over_time.get() == (place == 1)),
            Box::new(move || show(place)),
        )
    });

    let play = move |change: &dyn Fn(&mut GateSpec)| {
        let mut fields = session.settings.read_untracked().reading.sound.clone();
        let before = fields.clone();
        change(&mut fields);
        // Times that were typed or placed would be lost for good.
        if before["at"].is_some() && before != fields {
            link::address(&before).show();
            link::address(&fields).push();
        }
        session.start(fields, None);
        session.act(&|player| player.set_playing(true));
    };
    let is_opening =
        move || ["at", "traffic"].iter().all(|&id| session.settings.read().fields[id].is_none());
    let opening = move || {
        play(&|fields| {
            (fields["at"], fields["traffic"], fields["traffic-rate"]) = (None, None, None)
        })
    };
    let mut trials = vec![toggle_button("Mixed", Box::new(is_opening), Box::new(opening))];
    for exercise in &EXERCISES {
        let requests = move || exercise.requests(&session.settings.read().reading.setup);
        let is_chosen = move || *session.settings.read().reading.setup.placed == requests();
        let choose = move || play(&|fields| fields.place(&untrack(requests)));
        trials.push(toggle_button(exercise.title, Box::new(is_chosen), Box::new(choose)));
    }
    let own = move || {
        if session.settings.read_untracked().reading.sound["at"].is_none() {
            play(&|fields| fields.place(&PlacedRequests::default()));
        }
        show(1);
        _ = request_animation_frame(|| _ = find(".placing input").map(|field| field.focus()));
    };
    keep(find("#exercise").map(|button| {
        listen(&button, "click", move |_| {
            own();
            find("#comparison-title").inspect(|title| title.scroll_into_view());
        })
    }));
    trials.push(toggle_button("Place your own", Box::new(|| false), Box::new(own)));

    let editor = RequestEditor::new(session);
    let slide = move || match over_time.get_untracked() {
        true => Slide::of_overview(&editor.overview()),
        false => session.peek(Slide::of_panels),
    };
    // Each showing builds it anew, so that it does no work while it is hidden.
    effect(Box::new(move || _ = over_time.get().then(|| untrack(|| over_time::mount(editor)))));
    let panels_class = live(move || if over_time.get() { "unused" } else { "side-by-side" }.into());
    view! {
        <div class="choices">
            <div class="buttons views" role="group" aria-label="View">{Vec::from(views)}</div>
            <div class="buttons trials" role="group" aria-label="Traffic to try">{trials}</div>
        </div>
        <div class=panels_class>
            <div class="driving">
                {buttons(session)}
                <p class="difference">{session.text(|player| words::difference(player.state()))}</p>
            </div>
            <Panels session />
        </div>
        <div id="over-time"></div>
        <div class="buttons sharing">
            <PresentButton session view />
            {copy_link(session, view)}
            <SaveButtons slide=Box::new(slide) />
        </div>
    }
}
