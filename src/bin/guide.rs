//! The download behind the Guide.

fn main() {
    ratelab::ui::pages::guide();
}
