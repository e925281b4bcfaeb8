//! Values that the vertex stage works out for the fragments, as far as there is room to pass them on.

use std::fmt::Write;
use std::ops::Range;

/// The locations in `Surface` that are free unless a name is set.
const LOCATIONS: [(&str, Range<u32>); 3] = [("STYLED", 5..6), ("GRID", 6..9), ("GOURAUD", 9..15)];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Value {
    kind: &'static str,
    /// In terms of a `Surface` named `s`.
    formula: String,
    is_constant: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Carried(Vec<Value>);

impl Carried {
    /// What stands for a value that changes evenly across a triangle.
    pub fn linear(&mut self, kind: &'static str, formula: String) -> String {
        self.add(Value { kind, formula, is_constant: false })
    }

    /// What stands for a value that is the same all over a draw. It is carried only for a software
    /// driver, which takes 0.15 ms a number to read a uniform in every pixel of 1280x720.
    pub fn constant(&mut self, kind: &'static str, formula: String) -> String {
        self.add(Value { kind, formula, is_constant: true })
    }

    fn add(&mut self, value: Value) -> String {
        let known = self.0.iter().position(|other| *other == value);
        let place = known.unwrap_or(self.0.len());
        self.0.extend(known.is_none().then_some(value));
        format!("carried{place}(s)")
    }

    /// The members for `Surface`, and the functions that fill and read them.
    pub fn declarations(
        &self,
        is_set: impl Fn(&str) -> bool,
        fog_volumes: usize,
        is_software: bool,
    ) -> (String, String) {
        let (mut all, mut fog) = (self.clone(), String::new());
        for place in 0..fog_volumes {
            let own = format!("frame.first_fog[{place}]");
            let low = all.constant("vec4f", format!("vec4f({own}.low, {own}.inverse_depth)"));
            let [high, color] =
                ["high", "color"].map(|field| all.constant("vec3f", format!("{own}.{field}")));
            _ = writeln!(
                fog,
                "stack = through_fog(stack, FogVolume({low}.xyz, {low}.w, {high}, {color}), s.relative);"
            );
        }
        let mut free =
            LOCATIONS.into_iter().filter(|(name, _)| !is_set(name)).flat_map(|(_, places)| places);
        let [mut members, mut filling, mut readers] = [const { String::new() }; 3];
        for (place, Value { kind, formula, is_constant }) in all.0.into_iter().enumerate() {
            let mut read = formula;
            if (is_software || !is_constant)
                && let Some(location) = free.next()
            {
                let how = if is_constant { "@interpolate(flat, either)" } else { "" };
                _ = writeln!(members, "@location({location}) {how} own{place}: {kind},");
                _ = writeln!(filling, "s.own{place} = {read};");
                read = format!("s.own{place}");
            }
            _ = writeln!(readers, "fn carried{place}(s: Surface) -> {kind} {{ return {read}; }}");
        }
        let functions = format!(
            "{readers}fn carrying(plain: Surface) -> Surface {{\nvar s = plain;\n{filling}return s;\n}}\n\
             fn through_first_fog(clear: Stack, s: Surface) -> Stack {{\nvar stack = clear;\n{fog}return stack;\n}}\n"
        );
        (members, functions)
    }
}
