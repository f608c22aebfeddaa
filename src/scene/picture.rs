//! Drawing as data. Lengths are CSS pixels from the top left.

use crate::limiter::Outcome;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    /// The point that is `share` of the way to `other`.
    #[must_use]
    pub fn towards(self, other: Self, share: f64) -> Self {
        at(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub const fn new(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn around(centre: Point, reach_x: f64, reach_y: f64) -> Self {
        Self::new(centre.x - reach_x, centre.y - reach_y, centre.x + reach_x, centre.y + reach_y)
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        at(self.x(0.5), self.y(0.5))
    }

    /// The place that is `share` of the way from the left.
    pub fn x(self, share: f64) -> f64 {
        self.left + self.width() * share
    }

    /// The place that is `share` of the way up from the bottom.
    pub fn y(self, share: f64) -> f64 {
        self.bottom - self.height() * share
    }

    /// How much a picture of this size is magnified to fill `stage`, in twelfths so that its letters
    /// have whole sizes. It never shrinks.
    pub fn zoom_to(self, stage: Self) -> f64 {
        (12.0 * (stage.right / self.right).min(stage.bottom / self.bottom).max(1.0)).floor() / 12.0
    }

    pub fn contains(self, point: Point) -> bool {
        self.left <= point.x
            && point.x <= self.right
            && self.top <= point.y
            && point.y <= self.bottom
    }
}

/// A number from −1 to 1 for each `index`, 0 for the first, and far from its neighbours' numbers.
pub fn scatter(index: u32) -> f64 {
    // Steps of the golden ratio round a circle.
    f64::from(index.wrapping_mul(0x9E37_79B9) as i32) / 2_147_483_648.0
}

/// A colour by its role. The style sheet gives each one for light and dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Accepted,
    Delayed,
    Rejected,
    Token,
    Text,
    Muted,
    Line,
    Surface,
    Paper,
}

impl Colour {
    pub const ALL: [Self; 9] = [
        Self::Accepted,
        Self::Delayed,
        Self::Rejected,
        Self::Token,
        Self::Text,
        Self::Muted,
        Self::Line,
        Self::Surface,
        Self::Paper,
    ];

    pub fn id(self) -> &'static str {
        ["accepted", "delayed", "rejected", "token", "text", "muted", "line", "surface", "paper"]
            [self as usize]
    }

    pub fn of(outcome: Outcome) -> Self {
        Self::ALL[outcome as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Disc(Point, f64),
    Diamond(Point, f64),
    Cross(Point, f64),
    /// An area and the radius of its corners.
    Block(Area, f64),
    Path(Vec<Point>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub form: Geometry,
    pub colour: Colour,
    pub opacity: f64,
    /// The width of its outline, or 0 if it is filled.
    pub stroke: f64,
    pub dashed: bool,
}

impl Shape {
    pub fn opacity(&mut self, opacity: f64) -> &mut Self {
        self.opacity = opacity.clamp(0.0, 1.0);
        self
    }

    pub fn stroke(&mut self, width: f64) -> &mut Self {
        self.stroke = width;
        self
    }

    pub fn dashed(&mut self) -> &mut Self {
        self.dashed = true;
        self
    }
}

/// Shapes from back to front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer(pub Vec<Shape>);

impl Layer {
    pub fn add(&mut self, form: Geometry, colour: Colour) -> &mut Shape {
        self.0.push_mut(Shape { form, colour, opacity: 1.0, stroke: 0.0, dashed: false })
    }

    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour) -> &mut Shape {
        self.add(Geometry::Disc(centre, radius.max(0.0)), colour)
    }

    pub fn block(&mut self, area: Area, corner: f64, colour: Colour) -> &mut Shape {
        self.add(Geometry::Block(area, corner.max(0.0)), colour)
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour) -> &mut Shape {
        self.add(Geometry::Path(points.to_vec()), colour)
    }

    pub fn line(&mut self, points: &[Point], width: f64, colour: Colour) -> &mut Shape {
        self.polygon(points, colour).stroke(width)
    }

    /// A request in its outcome's own shape and colour: a disc, a diamond or a cross.
    pub fn mark(&mut self, centre: Point, radius: f64, outcome: Outcome) -> &mut Shape {
        let (form, stroke) = match outcome {
            Outcome::Accepted => (Geometry::Disc(centre, radius), 0.0),
            Outcome::Delayed => (Geometry::Diamond(centre, radius * 1.25), 0.0),
            Outcome::Rejected => (Geometry::Cross(centre, radius * 0.75), radius * 0.48),
        };
        self.add(form, Colour::of(outcome)).stroke(stroke)
    }
}

/// Which part of a label is at its point. It is always centred vertically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Quiet,
    Strong,
    Token,
    Rejected,
    /// A picture's one sentence.
    Large,
    /// A meter's one number.
    Figure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub point: Point,
    pub anchor: Anchor,
    pub tone: Tone,
    pub text: String,
}

/// Something that can be picked, by a number that the picture's maker chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub area: Area,
    pub id: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// What is the same from frame to frame. It is painted again only when it changes.
    pub still: Layer,
    pub moving: Layer,
    pub labels: Vec<Label>,
    pub hits: Vec<Hit>,
    /// The picture in words, for screen readers.
    pub summary: String,
    /// Whether it shows a stream, in which the eye follows no one request.
    pub dense: bool,
}

impl Picture {
    pub fn label(&mut self, point: Point, anchor: Anchor, tone: Tone, text: &str) {
        self.labels.push(Label { point, anchor, tone, text: text.into() });
    }

    /// Of the hit regions that hold `point`, the one whose centre is nearest.
    pub fn hit(&self, point: Point) -> Option<u64> {
        let distance = |hit: &Hit| {
            (hit.area.centre().x - point.x).abs() + (hit.area.centre().y - point.y).abs()
        };
        let under = self.hits.iter().filter(|hit| hit.area.contains(point));
        under.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|hit| hit.id)
    }
}
