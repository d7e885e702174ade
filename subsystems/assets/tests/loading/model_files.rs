//! Builds small glTF files.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// The corners of a unit square that faces +Z, in the order of a strip.
pub const SQUARE: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];

#[derive(Clone)]
pub struct Document {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Document {
    /// One node with one square: positions in accessor 0, indices in accessor 1.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "buffers": [{}], "bufferViews": [], "accessors": [],
        });
        let mut document = Self { json, buffer: Vec::new() };
        document.accessor(&floats(SQUARE.as_flattened()), F32, "VEC3", 4);
        document.accessor(&[0, 1, 2, 2, 1, 3], U8, "SCALAR", 6);
        document
    }

    /// The square with normals, and with this image as its texture.
    pub fn textured(image: &[u8]) -> Self {
        let mut document = Self::square();
        document.attribute("NORMAL", &floats(&[0., 0., 2.].repeat(4)), F32, "VEC3");
        document.attribute("TEXCOORD_0", &floats(&[0., 0., 1., 0., 0., 1., 1., 1.]), F32, "VEC2");
        document.json["images"] = json!([{ "bufferView": document.view(image) }]);
        document.json["textures"] = json!([{ "source": 0 }]);
        document.json["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        document.primitive()["material"] = json!(0);
        document
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.buffer.len());
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count });
        self.push("accessors", accessor)
    }

    /// Gives the square's four vertices an attribute; integers are normalised.
    pub fn attribute(&mut self, name: &str, bytes: &[u8], component: u32, kind: &str) {
        let accessor = self.accessor(bytes, component, kind, 4);
        self.json["accessors"][accessor]["normalized"] = json!(component != F32);
        self.primitive()["attributes"][name] = json!(accessor);
    }

    /// A copy with the value at a JSON pointer set. All but the last step must exist.
    pub fn with(&self, pointer: &str, value: Value) -> Self {
        let mut copy = self.clone();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        copy.json.pointer_mut(parent).unwrap()[key] = value;
        copy
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = 28 + json.len() + self.buffer.len();
        let header = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        let between = [word(self.buffer.len()), *b"BIN\0"];
        [header.as_flattened(), &json, between.as_flattened(), &self.buffer].concat()
    }

    /// The JSON alone, with its buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> Vec<u8> {
        self.with("/buffers/0/uri", json!(uri)).json.to_string().into_bytes()
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }
}

pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub const ORANGE: [u8; 3] = [250, 120, 10];

pub fn orange_image(format: ImageFormat, width: u32, height: u32) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb(ORANGE)).write_to(&mut file, format).unwrap();
    file.into_inner()
}
