//! Which objects are in which cells, with constant work for each link made or broken.

use smallvec::SmallVec;

#[derive(Debug, Clone, Default)]
pub(crate) struct Residents {
    /// For each cell: its objects, each with the place of this cell among that object's.
    of_cell: Vec<Vec<[u32; 2]>>,
    /// For each object: its cells, each with the place of this object among that cell's.
    of_object: Vec<SmallVec<[[u32; 2]; 2]>>,
}

impl Residents {
    /// The objects in a cell.
    pub fn of(&self, cell: u32) -> impl Iterator<Item = u32> {
        self.of_cell.get(cell as usize).into_iter().flatten().map(|[object, _]| *object)
    }

    /// Puts an object in just these cells, which are all different.
    pub fn set(&mut self, object: usize, cells: &[u32]) {
        self.of_object.resize(self.of_object.len().max(object + 1), SmallVec::new());
        if self.of_object[object].iter().map(|[cell, _]| cell).eq(cells) {
            return;
        }
        while let Some([cell, place]) = self.of_object[object].pop() {
            let list = &mut self.of_cell[cell as usize];
            list.swap_remove(place as usize);
            if let Some(&[moved, link]) = list.get(place as usize) {
                self.of_object[moved as usize][link as usize][1] = place;
            }
        }
        for (link, &cell) in (0..).zip(cells) {
            self.of_cell.resize(self.of_cell.len().max(cell as usize + 1), Vec::new());
            let list = &mut self.of_cell[cell as usize];
            self.of_object[object].push([cell, list.len() as u32]);
            list.push([object as u32, link]);
        }
    }
}
