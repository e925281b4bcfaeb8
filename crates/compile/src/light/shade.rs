//! Light summed by style.

use glam::Vec3;
use smallvec::SmallVec;

type Styled = SmallVec<(u8, Vec3), 2>;

/// The light at a point. Most points have only steady light, and need no more room.
#[derive(Debug, Clone, Default)]
pub(super) struct Shade {
    pub steady: Vec3,
    styled: Option<Box<Styled>>,
}

impl Shade {
    #[inline]
    pub fn of_style(&mut self, style: u8) -> &mut Vec3 {
        if style == 0 {
            return &mut self.steady;
        }
        let styled = self.styled.get_or_insert_default();
        let place = styled.iter().position(|known| known.0 == style).unwrap_or_else(|| {
            styled.push((style, Vec3::ZERO));
            styled.len() - 1
        });
        &mut styled[place].1
    }

    /// All but the steady light.
    pub fn styled(&self) -> &[(u8, Vec3)] {
        self.styled.as_deref().map_or(&[], |styled| styled)
    }

    /// Keeps only the styles that pass.
    pub fn retain(&mut self, mut keep: impl FnMut(Vec3) -> bool) {
        self.styled.iter_mut().for_each(|styled| styled.retain(|(_, color)| keep(*color)));
        self.styled.take_if(|styled| styled.is_empty());
    }

    /// The sum of the styles that are not off.
    pub fn total(&self, off: &[u8]) -> Vec3 {
        let on = self.styled().iter().filter(|(style, _)| !off.contains(style));
        on.fold(self.steady, |sum, (_, color)| sum + color)
    }

    #[inline]
    pub fn add(&mut self, other: &Self, scale: impl Copy + std::ops::Mul<Vec3, Output = Vec3>) {
        self.steady += scale * other.steady;
        for &(style, color) in other.styled() {
            *self.of_style(style) += scale * color;
        }
    }

    /// The weighted sum.
    pub fn mix<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|(part, weight)| sum.add(part, weight));
        sum
    }
}
