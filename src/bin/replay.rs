//! The download behind Replay.

fn main() {
    ratelab::ui::pages::replay();
}
