//! The key and value lists that level editors attach to things.

use glam::Vec3;

/// A thing placed in a level, with every key its author gave it. Values are in map units.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entity {
    /// Keys and values in file order.
    pub keys: Vec<(String, String)>,
}

impl Entity {
    /// The value of a key, whose letter case does not matter. The last of equal keys wins.
    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.keys.iter().rev().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
        found.map(|(_, value)| value.as_str())
    }

    /// Gives a key a value, in place of any that it had.
    pub fn set(&mut self, key: &str, value: String) {
        self.keys.retain(|(name, _)| !name.trim().eq_ignore_ascii_case(key));
        self.keys.push((key.to_owned(), value));
    }

    /// The `classname`, or nothing.
    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or("").trim()
    }

    /// The value as exactly `N` finite numbers.
    pub fn numbers<const N: usize>(&self, key: &str) -> Option<[f32; N]> {
        let parse = |word: &str| word.parse().ok().filter(|n: &f32| n.is_finite());
        self.get(key)?.split_whitespace().map(parse).collect::<Option<Vec<f32>>>()?.try_into().ok()
    }

    /// The value as a number.
    pub fn number(&self, key: &str) -> Option<f32> {
        self.numbers(key).map(|[number]| number)
    }

    /// The value as three numbers.
    pub fn vector(&self, key: &str) -> Option<Vec3> {
        self.numbers(key).map(Vec3::from)
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Entity {
    fn from_iter<T: IntoIterator<Item = (K, V)>>(keys: T) -> Self {
        Self { keys: keys.into_iter().map(|(key, value)| (key.into(), value.into())).collect() }
    }
}
