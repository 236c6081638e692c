//! Limits that make every template end, in bounded memory and on a bounded stack.

use super::value::{Data, Value};
use crate::files::MAX_FILE_BYTES;

/// The stack that a thread needs to parse and run any template within these limits.
pub const STACK_BYTES: usize = 64 << 20;

pub const MAX_NESTING: usize = 1_000;
pub const MAX_VALUE_DEPTH: usize = 200;
const MAX_STEPS: usize = 5_000_000;
const MAX_TEXT_BYTES: usize = 16 << 20;
const BYTES_PER_STEP: usize = 32;

/// The work that one release has done.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), String> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > MAX_STEPS { Err(format!("rendering passes the limit of {MAX_STEPS} steps")) } else { Ok(()) }
    }

    pub fn spend_on_text(&mut self, bytes: usize) -> Result<(), String> {
        check_size(bytes)?;
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    /// Pays for the value's own text or items.
    pub fn spend_on_top(&mut self, value: &Value) -> Result<(), String> {
        match &value.data {
            Data::Str(text) => self.spend_on_text(text.as_str().len()),
            _ => self.spend(1 + value.len()),
        }
    }

    /// Pays for a walk through the whole value. After that it is safe to recurse into it.
    pub fn spend_on_all(&mut self, value: &Value) -> Result<(), String> {
        self.walk(value, 0)
    }

    fn walk(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        check_depth(depth)?;
        // Written out, each of its lines is indented by its depth.
        let lines = 1 + value.as_str().map_or(0, |text| memchr::memchr_iter(b'\n', text.as_bytes()).count());
        self.spend(lines * 2 * depth / BYTES_PER_STEP)?;
        match &value.data {
            Data::List(list) => list.0.iter().try_for_each(|item| self.walk(item, depth + 1))?,
            Data::Map(map) => map.entries.borrow().iter().try_for_each(|(key, item)| {
                self.spend(key.len() / BYTES_PER_STEP)?;
                self.walk(item, depth + 1)
            })?,
            Data::Str(text) => return self.spend_on_text(text.as_str().len()),
            _ => {}
        }
        self.spend(1)
    }
}

pub fn check_depth(depth: usize) -> Result<(), String> {
    if depth > MAX_VALUE_DEPTH {
        Err(format!("a value holds itself, or nests over {MAX_VALUE_DEPTH} deep"))
    } else {
        Ok(())
    }
}

pub fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_TEXT_BYTES {
        Err(format!("the output passes the limit of {} MiB", MAX_TEXT_BYTES >> 20))
    } else {
        Ok(())
    }
}

/// A syntax tree takes a hundred times the memory of its text, so a string to parse may be no longer than a file.
pub fn check_parsable(text: &str) -> Result<(), String> {
    if text.len() as u64 > MAX_FILE_BYTES {
        Err(format!("a string to parse passes the limit of {} MiB", MAX_FILE_BYTES >> 20))
    } else {
        Ok(())
    }
}

/// For a result that repeats `bytes` of text `count` times.
pub fn check_repeats(count: usize, bytes: usize) -> Result<(), String> {
    check_size(count.saturating_mul(bytes))
}
