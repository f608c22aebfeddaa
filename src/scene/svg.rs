//! Pictures as an SVG file.

use super::chart::rounded;
use super::slides::Slide;
use super::{Colour, Geometry, Label, Point, Shape, Tone};

/// `colours` are by [`Colour`].
pub fn write(Slide(size, pictures): &Slide, colours: &[String]) -> String {
    let [width, height] = [size.width(), size.height()].map(number);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
         height=\"{height}\" font-family=\"system-ui, sans-serif\" font-size=\"12\" \
         stroke-linejoin=\"round\">\n<rect width=\"100%\" height=\"100%\" fill=\"{}\"/>\n",
        escaped(&colours[Colour::Paper as usize])
    );
    for (corner, picture) in pictures {
        svg += &format!(
            "<g transform=\"translate({})\"><desc>{}</desc>\n",
            pair(corner),
            escaped(&picture.summary)
        );
        svg.extend(picture.still.0.iter().chain(&picture.moving.0).map(|it| shape(it, colours)));
        svg.extend(picture.labels.iter().map(|it| label(it, colours)));
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

fn number(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "-" } else { "" }, rounded(value.abs(), 2).replace(',', ""))
}

fn pair(point: &Point) -> String {
    format!("{} {}", number(point.x), number(point.y))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

fn shape(Shape { form, colour, opacity, stroke, dashed }: &Shape, colours: &[String]) -> String {
    let element = match form {
        Geometry::Disc(Point { x, y }, radius) => {
            let [x, y, radius] = [*x, *y, *radius].map(number);
            format!("circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"")
        }
        Geometry::Block(area, corner) => {
            let corner = corner.min(area.width().min(area.height()) / 2.0).max(0.0);
            let sizes =
                [area.left, area.top, area.width().max(0.0), area.height().max(0.0), corner];
            let [x, y, width, height, corner] = sizes.map(number);
            format!(
                "rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{corner}\""
            )
        }
        Geometry::Diamond(centre, reach) => {
            let reach = number(*reach);
            format!(
                "path d=\"M{}m0 -{reach}l{reach} {reach} -{reach} {reach} -{reach} -{reach}z\"",
                pair(centre)
            )
        }
        Geometry::Cross(centre, reach) => {
            let [half, side] = [*reach, 2.0 * reach].map(number);
            format!(
                "path d=\"M{}m-{half} -{half}l{side} {side}m0 -{side}l-{side} {side}\"",
                pair(centre)
            )
        }
        Geometry::Path(points) => {
            format!("polyline points=\"{}\"", Vec::from_iter(points.iter().map(pair)).join(" "))
        }
    };
    let colour = escaped(&colours[*colour as usize]);
    let paint = match *stroke {
        0.0 => format!("fill=\"{colour}\""),
        width => format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"{}\"", number(width)),
    };
    let dashes = if *dashed { " stroke-dasharray=\"4\"" } else { "" };
    format!("<{element} {paint}{dashes} opacity=\"{}\"/>\n", number(*opacity))
}

fn label(Label { point, anchor, tone, text }: &Label, colours: &[String]) -> String {
    let (colour, size, weight) = match tone {
        Tone::Quiet => (Colour::Muted, 12, 400),
        Tone::Strong => (Colour::Text, 12, 600),
        Tone::Token => (Colour::Token, 12, 600),
        Tone::Rejected => (Colour::Rejected, 12, 400),
        Tone::Large => (Colour::Text, 15, 600),
        Tone::Figure => (Colour::Text, 28, 600),
    };
    format!(
        "<text x=\"{}\" y=\"{}\" text-anchor=\"{}\" font-size=\"{size}\" font-weight=\"{weight}\" fill=\"{}\">{}</text>\n",
        number(point.x),
        number(point.y + 0.35 * f64::from(size)),
        ["start", "middle", "end"][*anchor as usize],
        escaped(&colours[colour as usize]),
        escaped(text),
    )
}
