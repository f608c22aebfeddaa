//! One file for each lesson.

pub mod burst_and_rate;
pub mod choosing;
pub mod clocks;
pub mod gcra;
pub mod keys;
pub mod layers;
pub mod libraries;
pub mod monitoring;
pub mod nodes;
pub mod outage;
pub mod overflow;
pub mod rate_and_window;
pub mod responses;
pub mod retries;
pub mod units;
pub mod why;
pub mod window_edge;

use super::Lesson;

/// Every lesson, in the order that they are read.
pub const LESSONS: [&Lesson; 17] = [
    &why::LESSON,
    &burst_and_rate::LESSON,
    &overflow::LESSON,
    &rate_and_window::LESSON,
    &window_edge::LESSON,
    &gcra::LESSON,
    &libraries::LESSON,
    &keys::LESSON,
    &layers::LESSON,
    &units::LESSON,
    &responses::LESSON,
    &retries::LESSON,
    &nodes::LESSON,
    &clocks::LESSON,
    &outage::LESSON,
    &monitoring::LESSON,
    &choosing::LESSON,
];
