//! Writes a model of any size.

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::json;

use crate::scramble;

const FLOAT: u32 = 5126;
const UNSIGNED: u32 = 5125;

/// A GLB file of a square of rough ground, with positions, normals and about `triangles`, and
/// with `png` stretched over it.
pub fn terrain(path: &Path, triangles: usize, png: Option<&[u8]>) -> Result<(), Box<dyn Error>> {
    let side = (triangles / 2).isqrt() + 1;
    let (corners, last) = (side * side, side - 1);
    let height = |n| f32::from(((scramble(n as u64, 3) >> 48) as i16).signum());
    let position = |n| [(n % side) as f32, height(n), (n / side) as f32];
    let squares = (0..side * last).filter(|n| n % side < last);
    let indices = squares.flat_map(|n| [n, n + side, n + 1, n + 1, n + side, n + side + 1]);
    let vectors = (0..corners).map(position).chain((0..corners).map(|_| [0.0, 1.0, 0.0]));
    let words = vectors.flatten().map(f32::to_bits).chain(indices.map(|index| index as u32));
    let mut buffer: Vec<_> = words.flat_map(u32::to_le_bytes).collect();

    let (each, index_count) = (corners * 12, last * last * 6);
    let mut primitive = json!({ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2 });
    let mut views = vec![(0, each), (each, each), (2 * each, 4 * index_count)];
    let mut accessors = vec![
        json!({ "bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": corners,
                "min": [0, -1, 0], "max": [last, 1, last] }),
        json!({ "bufferView": 1, "componentType": FLOAT, "type": "VEC3", "count": corners }),
        json!({ "bufferView": 2, "componentType": UNSIGNED, "type": "SCALAR", "count": index_count }),
    ];
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
    });
    if let Some(png) = png {
        let uvs = (0..corners).flat_map(|n| [n % side, n / side]);
        let uvs: Vec<_> = uvs.flat_map(|at| (at as f32 / last as f32).to_le_bytes()).collect();
        for bytes in [&uvs, png] {
            views.push((buffer.len(), bytes.len()));
            buffer.extend(bytes);
        }
        buffer.resize(buffer.len().next_multiple_of(4), 0);
        accessors.push(
            json!({ "bufferView": 3, "componentType": FLOAT, "type": "VEC2", "count": corners }),
        );
        primitive["attributes"]["TEXCOORD_0"] = 3.into();
        primitive["material"] = 0.into();
        document["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        document["textures"] = json!([{ "source": 0 }]);
        document["images"] = json!([{ "bufferView": 4, "mimeType": "image/png" }]);
    }
    let view = |(start, len)| json!({ "buffer": 0, "byteOffset": start, "byteLength": len });
    document["meshes"] = json!([{ "primitives": [primitive] }]);
    document["buffers"] = json!([{ "byteLength": buffer.len() }]);
    document["bufferViews"] = views.into_iter().map(view).collect();
    document["accessors"] = accessors.into();

    let mut document = serde_json::to_vec(&document)?;
    document.resize(document.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = 28 + document.len() + buffer.len();
    let header = [*b"glTF", word(2), word(length), word(document.len()), *b"JSON"].concat();
    let between = [word(buffer.len()), *b"BIN\0"].concat();
    Ok(fs::write(path, [header, document, between, buffer].concat())?)
}
