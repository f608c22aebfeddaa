//! What JavaScript passes in, checked for its type, and the errors that it gets back.

use js_sys::{Array, ArrayBuffer, Error, Float64Array, Object, Reflect, TypeError};
use ratelab::jobs::{JobError, JobRequest};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// "[object Blob]", also for a value from another frame, where `instanceof` fails.
    #[wasm_bindgen(js_namespace = ["Object", "prototype", "toString"], js_name = call)]
    fn tag(value: &JsValue) -> String;

    #[wasm_bindgen(js_name = String)]
    fn spelled(value: &JsValue) -> JsValue;

    #[wasm_bindgen(catch, js_namespace = JSON)]
    fn stringify(
        value: &JsValue,
        replacer: &dyn Fn(JsValue, JsValue) -> JsValue,
    ) -> Result<String, JsValue>;

    pub type Blob;

    #[wasm_bindgen(method, getter)]
    pub fn size(this: &Blob) -> f64;

    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Blob) -> Option<String>;

    #[wasm_bindgen(method)]
    pub fn slice(this: &Blob, start: f64, end: f64) -> Blob;
}

/// An `Error` that also has the `setting` at fault and its `candidates`, or the scenario's `line`,
/// where that is known.
pub fn error(cause: impl Into<JobError>) -> JsValue {
    let (message, properties) = match cause.into() {
        JobError::Value(invalid) => {
            (invalid.to_string(), vec![("setting", invalid.setting.into())])
        }
        JobError::Log(error) => {
            let candidates = serde_wasm_bindgen::to_value(&error.candidates).unwrap_or_default();
            (error.to_string(), vec![("setting", error.setting.into()), ("candidates", candidates)])
        }
        JobError::Scenario(error) => {
            (error.to_string(), vec![("line", (error.place.line as u32).into())])
        }
    };
    let error = Error::new(&message);
    properties.iter().for_each(|(name, value)| _ = Reflect::set(&error, &(*name).into(), value));
    error.into()
}

fn need(holds: bool, name: &str, wanted: &str) -> Result<(), JsValue> {
    holds.ok_or_else(|| TypeError::new(&format!("{name} must be {wanted}")).into())
}

fn is(value: &JsValue, class: &str) -> bool {
    tag(value) == format!("[object {class}]")
}

/// A property, unless it is null or missing.
fn property(object: &JsValue, name: &str) -> Option<JsValue> {
    let value = object.is_object().then(|| Reflect::get(object, &name.into()).ok())??;
    (!value.is_null_or_undefined()).then_some(value)
}

/// Checks the options that the loader acts on.
pub fn check_options(options: &JsValue) -> Result<(), JsValue> {
    need(options.is_null_or_undefined() || is(options, "Object"), "options", "an object")?;
    let [on_progress, signal] = ["onProgress", "signal"].map(|name| property(options, name));
    need(on_progress.is_none_or(|value| value.is_function()), "onProgress", "a function")?;
    need(signal.is_none_or(|value| is(&value, "AbortSignal")), "signal", "an AbortSignal")
}

/// The error names the field at fault.
pub fn request(request: JsValue) -> Result<JobRequest, JsValue> {
    let job = Object::values(request.unchecked_ref::<Object>()).get(0);
    let text = property(&job, "scenario").is_some_and(|text| text.is_string());
    need(text || !JsValue::from("scenario").js_in(&job), "scenarioText", "a string")?;
    serde_path_to_error::deserialize(serde_wasm_bindgen::Deserializer::from(request)).map_err(
        |error| {
            let field = error.path().iter().nth(1).map_or("options".into(), ToString::to_string);
            let cause = Error::from(JsValue::from(error.into_inner())).message();
            Error::new(&format!("{field}: {cause}")).into()
        },
    )
}

/// An object as JSON. What JSON lacks becomes text, so that it is refused by name.
pub fn json(object: &JsValue, name: &str) -> Result<String, JsValue> {
    need(is(object, "Object"), name, "an object")?;
    let replacer = |_, item: JsValue| {
        let infinite = item.as_f64().is_some_and(|number| !number.is_finite());
        let lacking = infinite || item.is_bigint() || item.is_function() || item.is_symbol();
        if lacking { spelled(&item) } else { item }
    };
    stringify(object, &replacer)
}

/// The items of a typed array.
pub fn numbers(list: &JsValue, name: &str) -> Result<Vec<f64>, JsValue> {
    if let Some(floats) = list.dyn_ref::<Float64Array>() {
        return Ok(floats.to_vec());
    }
    let first = || property(list, "0").map_or(Some(0.0), |item| item.as_f64());
    let typed = ArrayBuffer::is_view(list) && !is(list, "DataView") && first().is_some();
    need(typed, name, "an array of numbers")?;
    Ok(Float64Array::new(list).to_vec())
}

/// One blob, or a list of them.
pub fn blobs(source: &JsValue) -> Result<Vec<Blob>, JsValue> {
    const WANTED: &str =
        "a Blob or a File, or a list of them; wrap text or bytes as new Blob([data])";
    need(!ArrayBuffer::is_view(source), "The log", WANTED)?;
    let list =
        property(source, "length").map_or_else(|| Array::of1(source), |_| Array::from(source));
    let blob = |item: JsValue| {
        need(is(&item, "Blob") || is(&item, "File"), "The log", WANTED)?;
        Ok(item.unchecked_into())
    };
    list.iter().map(blob).collect()
}
