//! Another product's configuration as a scenario.

mod envoy;
mod ingress;
mod nginx;
mod output;
mod settings;
mod traefik;

use serde::{Deserialize, Serialize};

use self::output::{ConvertedPart, Notes};
use super::yaml::without_bom;
use super::{Error, MAX_SCENARIO_BYTES, Position, read_policy};
use crate::limiter::Invalid;

/// What [`convert`] gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Conversion {
    /// The text of a scenario file.
    pub scenario: String,
    /// A sentence, with its line, for each thing that bears on limits and was not carried over as it is.
    pub notes: Vec<String>,
    pub product: String,
    /// The server blocks, middlewares, Ingresses or filters that there are to choose between.
    pub parts: Vec<String>,
    /// The place among them of the one that was converted.
    pub part: usize,
}

/// Given text in lower case, without its comment lines.
type Recogniser = fn(&str) -> bool;

struct Product {
    name: &'static str,
    /// What it has several of.
    part: &'static str,
    is_its: Recogniser,
    read: fn(&str, &mut Notes) -> Result<Vec<ConvertedPart>, Error>,
}

const PRODUCTS: [Product; 4] = [
    Product {
        name: "ingress-nginx",
        part: "Ingress",
        is_its: |text| text.contains(ingress::PREFIX),
        read: ingress::read,
    },
    Product { name: "nginx", part: "server", is_its: nginx::is_configuration, read: nginx::read },
    Product {
        name: "Envoy",
        part: "rate limit",
        is_its: |text| {
            text.contains("envoy.filters")
                || ["tokenbucket", "maxtokens"]
                    .iter()
                    .all(|word| text.replace('_', "").contains(word))
        },
        read: envoy::read,
    },
    Product {
        name: "Traefik",
        part: "middleware",
        is_its: |text| {
            text.contains("ratelimit")
                && ["average", "traefik", "middlewares"].iter().any(|word| text.contains(word))
        },
        read: traefik::read,
    },
];

/// Apart from the readers, so that a download that only recognises products holds none of those.
const RECOGNISERS: [(&str, Recogniser); PRODUCTS.len()] = {
    let (mut all, mut place) = ([("", (|_| false) as Recogniser); PRODUCTS.len()], 0);
    while place < all.len() {
        all[place] = (PRODUCTS[place].name, PRODUCTS[place].is_its);
        place += 1;
    }
    all
};

/// Its place among the products.
fn product(text: &str) -> Option<usize> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let text = Vec::from_iter(lines).join("\n").to_ascii_lowercase();
    let is_scenario = text.contains("rate_limiter:") || text.contains("\"rate_limiter\"");
    RECOGNISERS.iter().position(|(_, is_its)| !is_scenario && is_its(&text))
}

/// The name of the product whose configuration this seems to be.
pub fn recognise(text: &str) -> Option<&'static str> {
    (text.len() <= MAX_SCENARIO_BYTES)
        .then(|| product(without_bom(text)))
        .flatten()
        .map(|place| RECOGNISERS[place].0)
}

/// Converts nginx configuration, ingress-nginx annotations, or a Traefik or Envoy rate limit.
/// Without a `part`, it takes the first that has a limit.
pub fn convert(text: &str, part: Option<usize>) -> Result<Conversion, Error> {
    if text.len() > MAX_SCENARIO_BYTES {
        return Err(Position::START.error("the configuration is above the limit of 1 MB"));
    }
    let (text, mut notes) = (without_bom(text), Notes::default());
    let product = product(text).map(|place| &PRODUCTS[place]).ok_or_else(|| {
        Position::START.error("this is not nginx configuration, ingress-nginx annotations, or a Traefik or Envoy rate limit")
    })?;
    let mut parts = (product.read)(text, &mut notes)?;
    if parts.is_empty() {
        parts.push(ConvertedPart::new(product.part, 1));
    }
    let place = part.or_else(|| parts.iter().position(ConvertedPart::has_limits)).unwrap_or(0);
    let chosen = parts.get(place).ok_or_else(|| {
        Position::START.error(format!("part: must be from 0 to {}", parts.len() - 1))
    })?;
    notes.extend(&chosen.notes);
    for (_, other) in
        parts.iter().enumerate().filter(|(other, part)| *other != place && part.has_limits())
    {
        notes.add(
            other.line,
            format!(
                "the {} {}",
                product.part,
                Invalid::value(&other.name, "has limits too. One is converted at a time")
            ),
        );
    }
    if !chosen.has_limits() {
        notes.add(chosen.line, "no rate limit applies here, so every request passes");
    }
    let notes = notes.sentences();
    let scenario = chosen.scenario(product.name, &notes);
    read_policy(&scenario).map_err(|error| {
        Error::at_line(
            chosen.line,
            format!("the converted policy can't be used: {}", error.message),
        )
    })?;
    let parts = parts.iter().map(|part| format!("{} (line {})", part.name, part.line)).collect();
    Ok(Conversion { scenario, notes, product: product.name.into(), parts, part: place })
}
