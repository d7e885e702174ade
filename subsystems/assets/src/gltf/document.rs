//! Parses the JSON, and follows the references inside it.

use std::any::type_name;

use gltf_json::root::Get;
use gltf_json::validation::Checked;
use gltf_json::{Index, Root};
use serde_json::{Value, json};
use tactus_jobs::pause;

use crate::error::{Fault, malformed};
use crate::limits::JSON_VALUES;

const EXTENSIONS: &[&str] = &["KHR_mesh_quantization", "KHR_texture_transform"];

/// Parts of a document that have no bearing on a [`Model`](crate::Model).
const UNUSED: &[&str] = &["cameras", "extensions", "skins"];

pub(super) async fn parse(text: &[u8]) -> Result<Root, Fault> {
    JSON_VALUES
        .check(text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() as u64)?;
    let mut json: Value = serde_json::from_slice(text).map_err(|error| match error.is_eof() {
        true => Fault::Truncated("the JSON ends early".into()),
        false => malformed!("bad JSON: {error}"),
    })?;
    pause().await;
    check_version(&json)?;
    check_extensions(&json)?;

    if let Some(parts) = json.as_object_mut() {
        parts.retain(|name, _| !UNUSED.contains(&name.as_str()));
    }
    // The format lets a scene have no nodes, but `Root` does not.
    let scenes = json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    // Nor does it let a channel have no node, as those that an extension directs have.
    let animations = json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
    for channels in animations.filter_map(|one| one.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
    serde_path_to_error::deserialize(json)
        .map_err(|error| malformed!("{}", error.to_string().replace(char::is_control, " ")))
}

fn check_version(json: &Value) -> Result<(), Fault> {
    let version = match &json["asset"]["version"] {
        Value::String(text) => text.escape_debug().to_string(),
        Value::Number(number) => number.to_string(),
        // Only the first version kept meshes by name, and it could leave its number out.
        _ if json["meshes"].is_object() => "1.0".into(),
        _ => return Err(Fault::UnknownFormat),
    };
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(Fault::Unsupported(format!("glTF {version}"))),
    }
}

fn check_extensions(json: &Value) -> Result<(), Fault> {
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| !EXTENSIONS.contains(name)) {
        Some(name) => {
            Err(Fault::Unsupported(format!("the required extension {}", name.escape_debug())))
        }
        None => Ok(()),
    }
}

/// Follows a reference from one part of the document to another.
pub(super) fn lookup<T>(root: &Root, index: Index<T>) -> Result<&T, Fault>
where
    Root: Get<T>,
{
    root.get(index).ok_or_else(|| {
        let kind = type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
        malformed!("{kind} {index} does not exist")
    })
}

/// The value of an enumeration, if it is one that the format defines.
pub(super) fn known<T>(value: Checked<T>, what: &str) -> Result<T, Fault> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(malformed!("unknown {what}")),
    }
}
