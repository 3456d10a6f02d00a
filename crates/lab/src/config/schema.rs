//! The JSON schema of a config file, for editors.

use fliplab_core::disk;
use fliplab_learn::model::ModelKind;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::keys::Config;
use super::overrides::TABLES;
use super::registry::Registry;

pub fn schema(registry: &Registry) -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut generator = settings.into_generator();
    let of_kind = |kind: &ModelKind| (kind.name.clone(), of_model(kind, &mut generator));
    let models: Map<String, Value> = registry.kinds.iter().map(of_kind).collect();

    // A model is `true` for its defaults, and `false` for none. Its `kind` overrules its name.
    let (any, flag) = (json!({ "$ref": "#/definitions/model" }), json!({ "type": "boolean" }));
    let of_any_kind = json!({ "required": ["kind"], "allOf": [any] });
    let by_name =
        |(name, keys): (&String, _)| (name.clone(), json!({ "anyOf": [keys, of_any_kind, flag] }));

    let mut schema = disk::json(&generator.into_root_schema_for::<Config>());
    schema["definitions"]["model"] = json!({ "anyOf": Vec::from_iter(models.values()) });
    let keys = &mut schema["properties"];
    keys["models"]["properties"] = models.iter().map(by_name).collect();
    keys["models"]["additionalProperties"] = json!({ "anyOf": [any, flag] });
    keys["variants"]["additionalProperties"] = json!({ "$ref": "#" });
    for named in ["features", "published", "variants"] {
        keys[named]["additionalProperties"] = removable(keys[named]["additionalProperties"].take());
    }

    // A variant may give a part of a table, so no key of it is required.
    keys["table"]["required"] = json!([]);
    for key in TABLES {
        keys[key] = removable(keys[key].take());
    }
    keys["ceiling"] = json!({ "anyOf": [keys["ceiling"].take(), flag] });
    schema
}

fn of_model(kind: &ModelKind, generator: &mut SchemaGenerator) -> Value {
    let flag = |about: &str| json!({ "type": "boolean", "description": about });
    let mut model = disk::json(&(kind.schema)(generator));

    model["description"] = kind.about.as_str().into();
    for (alias, canonical) in kind.aliases {
        model["properties"][alias] = model["properties"][canonical].clone();
        model["properties"][alias]["description"] = format!("The same as `{canonical}`.").into();
    }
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
