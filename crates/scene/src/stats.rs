//! What culling kept and removed.

/// How much there is, and how much of it is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stats {
    /// Triangles of the world and all objects.
    pub triangles_total: u64,
    /// Triangles in the picture itself, without those of its mirrors and shadows.
    pub triangles_drawn: u64,
    /// Objects in the scene.
    pub objects_total: u32,
    /// Objects in the lists.
    pub objects_drawn: u32,
    /// Lights in the scene.
    pub lights_total: u32,
    /// Lights that may reach something in view.
    pub lights_drawn: u32,
    /// Zones in the level: its cells, with small ones merged.
    pub zones_total: u32,
    /// Zones that were looked into; 0 if the camera is in no cell or cells were not used.
    pub zones_drawn: u32,
    /// Portals whose outline on the screen was worked out.
    pub portals_projected: u32,
    /// Portals not followed because the PVS rules out what they lead to.
    pub portals_outside_pvs: u32,
    /// Portals not followed because their gate is shut.
    pub portals_shut: u32,
    /// The world's faces that were dropped with their cells.
    pub faces_outside_cells: u32,
    /// Those of the rest that show the camera their backs.
    pub faces_turned_away: u32,
    /// Those of the rest that are outside the frustum, or their cell's part of the view.
    pub faces_outside_view: u32,
    /// Those of the rest that a region hides.
    pub faces_in_hidden_regions: u32,
}
