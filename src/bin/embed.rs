//! The download behind Embed.

fn main() {
    ratelab::ui::pages::embed();
}
