//! Reads one value as a number, a size, a switch or a word.

use std::fmt::Display;
use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::DeValue;

use crate::file::quote;
use crate::nearest::nearest;
use crate::{ConfigError, File, Result};

const UNITS: [(&str, u32); 4] = [("GiB", 30), ("MiB", 20), ("KiB", 10), ("B", 0)];

/// What a file gives for one key.
pub struct Value<'a> {
    file: &'a File,
    name: String,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub(crate) fn new(file: &'a File, name: String, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { file, name, value }
    }

    pub(crate) fn raw(&self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub(crate) fn offset(&self) -> usize {
        self.value.span().start
    }

    /// An error at this value, which reads "`key` is VALUE, but {complaint}".
    pub fn refuse(&self, complaint: impl Display) -> ConfigError {
        let written = match self.raw() {
            DeValue::Table(_) => "a section".into(),
            _ => quote(self.file.text.get(self.value.span()).unwrap_or_default()),
        };
        self.file
            .error(Some(self.offset()), format!("`{}` is {written}, but {complaint}", self.name))
    }

    /// The items of an array, if it is one.
    pub fn items(&self) -> Option<impl Iterator<Item = Self>> {
        let item = |value| Self::new(self.file, self.name.clone(), value);
        Some(self.raw().as_array()?.iter().map(item))
    }

    /// The text, if it is a string.
    pub fn text(&self) -> Option<&'a str> {
        self.raw().as_str()
    }

    /// Whether it is `word`, in any case.
    pub(crate) fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    pub(crate) fn integer(&self) -> Option<i128> {
        let integer = self.raw().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    /// A whole number in `range`.
    pub fn whole(&self, range: RangeInclusive<usize>) -> Result<usize> {
        let exact = self.integer().and_then(|number| number.try_into().ok());
        exact.filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            let written = self.text().or(self.raw().as_float().map(|float| float.as_str()));
            let meant = written.and_then(|text| text.trim().parse::<f64>().ok());
            let meant = meant.or(self.integer().map(|number| number as f64));
            let nearest = meant.map(|number| (number.round() as usize).clamp(least, most));
            let hint =
                nearest.map(|number| format!("; the nearest is {number}")).unwrap_or_default();
            let quotes = if self.text().is_some() { ", with no quotes" } else { "" };
            self.refuse(format_args!("must be a whole number from {least} to {most}{quotes}{hint}"))
        })
    }

    /// A size in `range`: a number of bytes, or text such as `"2 MiB"`. A `MB` is a `MiB`.
    pub fn bytes(&self, range: RangeInclusive<usize>) -> Result<usize> {
        let size = self.integer().map(|bytes| bytes as f64).or_else(|| parse_size(self.text()?));
        let Some(size) = size else { return Err(self.refuse("must be a size, such as \"2 MiB\"")) };
        let nearest = (size as usize).clamp(*range.start(), *range.end());
        if nearest as f64 == size.floor() {
            return Ok(nearest);
        }
        let [least, most, nearest] = [*range.start(), *range.end(), nearest].map(format_size);
        Err(self.refuse(format_args!("must be {least} to {most}; the nearest is \"{nearest}\"")))
    }

    /// `true` or `false`.
    pub fn switch(&self) -> Result<bool> {
        self.raw().as_bool().ok_or_else(|| self.refuse("must be true or false, with no quotes"))
    }

    /// One of `choices`, by its `name` in any case.
    pub fn choice<T: Clone>(&self, choices: &[T], name: impl Fn(T) -> &'static str) -> Result<T> {
        let names: Vec<_> = choices.iter().cloned().map(name).collect();
        match names.iter().position(|name| self.is(name)) {
            Some(at) => Ok(choices[at].clone()),
            None => Err(self.refuse(format_args!("must be one of {}", self.offer(&names)))),
        }
    }

    /// Lists `names`, and says which is nearest to this value.
    pub(crate) fn offer(&self, names: &[&str]) -> String {
        let guess = self.text().and_then(|text| nearest(text, names));
        let hint = guess.map(|at| format!("; did you mean \"{}\"?", names[at])).unwrap_or_default();
        format!("\"{}\"{hint}", names.join("\", \""))
    }
}

fn parse_size(text: &str) -> Option<f64> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let shift = match text.trim()[number.len()..].to_lowercase().as_str() {
        "" | "b" => 0,
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        _ => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * f64::from(1 << shift))
}

/// `bytes` in the largest unit that holds it exactly, as a file would give it.
pub fn format_size(bytes: usize) -> String {
    let exact = UNITS.into_iter().find(|&(_, shift)| bytes > 0 && bytes.trailing_zeros() >= shift);
    let (unit, shift) = exact.unwrap_or(("B", 0));
    format!("{} {unit}", bytes >> shift)
}
