//! The download behind the Lab.

fn main() {
    ratelab::ui::pages::lab();
}
