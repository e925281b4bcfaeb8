//! Which objects are in which zones, with constant work for each link made or broken.

use smallvec::SmallVec;

#[derive(Debug, Clone, Default)]
pub(crate) struct Residents {
    /// For each zone: its objects, each with the place of this zone among that object's.
    of_zone: Vec<Vec<[u32; 2]>>,
    /// For each object: its zones, each with the place of this object among that zone's.
    of_object: Vec<SmallVec<[u32; 2], 2>>,
}

impl Residents {
    /// The objects in a zone.
    pub fn of(&self, zone: u32) -> impl Iterator<Item = u32> {
        self.of_zone.get(zone as usize).into_iter().flatten().map(|[object, _]| *object)
    }

    pub fn count(&self, zone: u32) -> usize {
        self.of_zone.get(zone as usize).map_or(0, Vec::len)
    }

    pub fn is_in(&self, object: u32, zone: u32) -> bool {
        self.of_object[object as usize].iter().any(|[own, _]| *own == zone)
    }

    /// Puts an object in just these zones, which are all different.
    pub fn set(&mut self, object: usize, zones: &[u32]) {
        self.of_object.resize(self.of_object.len().max(object + 1), SmallVec::new());
        if self.of_object[object].iter().map(|[zone, _]| zone).eq(zones) {
            return;
        }
        while let Some([zone, place]) = self.of_object[object].pop() {
            let list = &mut self.of_zone[zone as usize];
            list.swap_remove(place as usize);
            if let Some(&[moved, link]) = list.get(place as usize) {
                self.of_object[moved as usize][link as usize][1] = place;
            }
        }
        for (link, &zone) in (0..).zip(zones) {
            self.of_zone.resize(self.of_zone.len().max(zone as usize + 1), Vec::new());
            let list = &mut self.of_zone[zone as usize];
            self.of_object[object].push([zone, list.len() as u32]);
            list.push([object as u32, link]);
        }
    }
}
