//! Sorts objects into kinds, whose members can share draws.

use crate::{DrawSource, Identity, Model, Object};
use rustc_hash::FxHashMap;

/// What the objects of a kind have in common, besides their model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Traits {
    pub part: u32,
    /// Whether its transform turns the winding round.
    pub mirrored: bool,
    pub posed: bool,
    pub tinted: bool,
    pub has_max_distance: bool,
    pub casts_shadow: bool,
}

impl Traits {
    #[inline]
    fn of(object: &Object) -> Self {
        Self {
            part: object.part,
            mirrored: object.transform.matrix3.determinant() < 0.0,
            posed: object.pose.is_some() && !object.model.influences().is_empty(),
            tinted: object.tint != [255; 4],
            has_max_distance: object.max_distance < f32::INFINITY,
            casts_shadow: object.casts_shadow,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Kind {
    /// None once its last member has gone.
    pub model: Option<Model>,
    pub traits: Traits,
    /// Whether its members are drawn alike at any distance.
    pub ignores_distance: bool,
    pub members: u32,
}

impl Kind {
    #[inline]
    pub fn fits(&self, object: &Object) -> bool {
        self.traits == Traits::of(object) && self.model.as_ref() == Some(&object.model)
    }

    pub fn source(&self, number: u32) -> DrawSource {
        let Traits { mirrored, posed, tinted, .. } = self.traits;
        DrawSource::Objects { kind: number, mirrored, posed, tinted }
    }

    fn triangles(&self) -> u64 {
        self.model.as_ref().map_or(0, |model| model.triangles(self.traits.part).into())
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Kinds {
    pub all: Vec<Kind>,
    free: Vec<u32>,
    numbers: FxHashMap<(Identity, Traits), u32>,
    /// Of all objects.
    pub triangles: u64,
    /// Grows whenever a kind's number is given up.
    pub generation: u64,
}

impl Kinds {
    /// Counts an object in, and returns its kind.
    pub fn acquire(&mut self, object: &Object) -> u32 {
        let (model, traits) = (&object.model, Traits::of(object));
        let number = *self.numbers.entry((model.identity(), traits)).or_insert_with(|| {
            let has_levels = model.part(traits.part).is_some_and(|part| !part.coarser.is_empty());
            let ignores_distance = !has_levels && !traits.has_max_distance;
            let kind = Kind { model: Some(model.clone()), traits, ignores_distance, members: 0 };
            let number = self.free.pop().unwrap_or(self.all.len() as u32);
            match self.all.get_mut(number as usize) {
                Some(reused) => *reused = kind,
                None => self.all.push(kind),
            }
            number
        });
        self.all[number as usize].members += 1;
        self.triangles += self[number].triangles();
        number
    }

    pub fn release(&mut self, number: u32) {
        self.triangles -= self[number].triangles();
        let kind = &mut self.all[number as usize];
        kind.members -= 1;
        if let Some(model) = kind.model.take_if(|_| kind.members == 0) {
            self.numbers.remove(&(model.identity(), kind.traits));
            self.free.push(number);
            self.generation += 1;
        }
    }
}

impl std::ops::Index<u32> for Kinds {
    type Output = Kind;

    fn index(&self, number: u32) -> &Kind {
        &self.all[number as usize]
    }
}
