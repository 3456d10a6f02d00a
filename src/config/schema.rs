//! The JSON schema of a config file, for editors.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::change::TABLES;
use super::keys::Config;
use super::registry::Registry;
use crate::disk;
use crate::model::Kind;

pub(crate) fn schema(registry: &Registry) -> Value {
    let mut generator = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let (mut by_name, mut by_kind) = (Map::new(), Vec::new());
    for kind in &registry.kinds {
        let model = of_model(kind, &mut generator);
        by_name.insert(kind.name.clone(), removable(model.clone()));
        by_kind.push(model);
    }
    by_kind.push(json!({ "const": false }));

    let mut schema = disk::json(&generator.into_root_schema_for::<Config>());
    let keys = &mut schema["properties"];
    keys["models"]["properties"] = by_name.into();
    keys["models"]["additionalProperties"] = json!({ "anyOf": by_kind });
    keys["variants"]["additionalProperties"] = json!({ "$ref": "#" });
    keys["published"]["additionalProperties"] =
        removable(keys["published"]["additionalProperties"].take());

    // A variant may give a part of a table, so no key of it is required.
    keys["table"]["required"] = json!([]);
    for key in TABLES {
        keys[key] = removable(keys[key].take());
    }
    schema
}

fn of_model(kind: &Kind, generator: &mut SchemaGenerator) -> Value {
    let flag = |about: &str| json!({ "type": "boolean", "description": about });
    let mut model = disk::json(&(kind.schema)(generator));

    model["description"] = kind.about.as_str().into();
    model["properties"]["kind"] = json!({ "const": kind.name });
    model["properties"]["standardize"] = flag("Scales each column on the training rows.");
    model["properties"]["augment"] = flag("Adds the training rows' images under symmetry.");
    model["properties"]["tune"] = removable(json!({
        "type": "object",
        "description": "Lists of values by key. The best point is chosen on the training games.",
        "additionalProperties": { "type": "array", "minItems": 1 },
    }));
    model
}

fn removable(table: Value) -> Value {
    json!({ "anyOf": [table, { "const": false }] })
}
