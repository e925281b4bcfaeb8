//! Which parts of the surface shader a draw needs.

use embrasure_scene::{
    Batch, Display, Draw, DrawLists, DrawSource, FogVolume, LightKind, Reflected, Scene, Shading,
    Technique,
};

bitflags::bitflags! {
    /// The names are those that the shaders' `#if` lines test.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        /// Point and spot lights.
        const LIGHTS = 1;
        /// They end at the walls of the rooms that they shine into.
        const ROOMS = 1 << 1;
        const SUN = 1 << 2;
        /// More than one.
        const SUNS = 1 << 3;
        const GOURAUD = 1 << 4;
        /// Shadow maps of point and spot lights.
        const CUBES = 1 << 5;
        const CASCADES = 1 << 6;
        /// The mask that stencil volumes leave.
        const MASK = 1 << 7;
        /// The picture has more samples than that mask.
        const MULTISAMPLED = 1 << 8;
        const OBJECT_SHADOWS = 1 << 9;
        /// Baked light from the object's record.
        const GRID = 1 << 10;
        const SKINNED = 1 << 11;
        const TINTED = 1 << 12;
        const FOG = 1 << 13;
        const FOG_VOLUME = 1 << 14;
        const MIRROR = 1 << 15;
        const PROBES = 1 << 16;
        /// The scene's sky, on the faces of another material.
        const BORROWED_SKY = 1 << 17;
        /// Fragments go into their pixels' lists.
        const COLLECT = 1 << 18;
        const SHOW_LIGHT = 1 << 19;
        const SHOW_DEPTH = 1 << 20;
        const SHOW_OVERDRAW = 1 << 21;
        const SHOW_LOD = 1 << 22;
        const SECOND_FOG_VOLUME = 1 << 23;
        const MORE_FOG_VOLUMES = 1 << 24;
        /// More than fit in a uniform buffer.
        const MANY_LIGHTS = 1 << 25;
        const SPOTS = 1 << 26;
        /// The vertices are the level's own, which nothing moves.
        const WORLD = 1 << 27;
        const EXPOSED = 1 << 28;
        const THIRD_FOG_VOLUME = 1 << 29;
        const FOURTH_FOG_VOLUME = 1 << 30;
    }
}

impl Features {
    /// As many are set as there are fog volumes.
    pub const OF_VOLUMES: [Self; FogVolume::QUICK + 1] = [
        Self::FOG_VOLUME,
        Self::SECOND_FOG_VOLUME,
        Self::THIRD_FOG_VOLUME,
        Self::FOURTH_FOG_VOLUME,
        Self::MORE_FOG_VOLUMES,
    ];
    const OF_DISPLAY: Self =
        Self::SHOW_LIGHT.union(Self::SHOW_DEPTH).union(Self::SHOW_OVERDRAW).union(Self::SHOW_LOD);

    /// What any draw of a picture may need.
    pub fn of_view(scene: &Scene, lists: &DrawLists, samples: u32) -> Self {
        let mut all = Self::empty();
        all.set(Self::ROOMS, scene.level().is_some_and(|level| level.sealed));
        all.set(Self::GRID, scene.level().is_some_and(|level| level.light_grid.is_some()));
        all.set(Self::FOG, scene.environment.fog.is_some());
        all.set(Self::SUN, lists.suns() > 0);
        all.set(Self::SUNS, lists.suns() > 1);
        all.set(Self::EXPOSED, lists.options.exposure != 0.0);
        all.set(Self::GOURAUD, lists.options.shading == Shading::Gouraud);
        all.extend(Self::OF_VOLUMES.into_iter().take(lists.fog_volumes.len()));
        all.set(Self::MANY_LIGHTS, lists.lights.len() > crate::uniforms::FIRST_LIGHTS);
        all.set(
            Self::SPOTS,
            lists.lights.iter().any(|seen| matches!(seen.light.kind, LightKind::Spot { .. })),
        );
        all.set(Self::MULTISAMPLED, samples > 1);
        for shadow in &lists.shadows {
            all |= match shadow.technique {
                Technique::Volumes { .. } => Self::MASK,
                Technique::Maps(_) if (shadow.light as usize) < lists.suns() => Self::CASCADES,
                Technique::Maps(_) => Self::CUBES,
            };
        }
        match lists.options.display {
            Display::Normal => all,
            Display::Light => {
                (all - Self::FOG - Self::from_iter(Self::OF_VOLUMES)) | Self::SHOW_LIGHT
            }
            Display::Depth => Self::SHOW_DEPTH,
            Display::Overdraw | Display::SolidCounts => Self::SHOW_OVERDRAW,
            Display::Lod => Self::SHOW_LOD,
        }
    }

    /// Only what moves a draw's vertices.
    pub fn of_vertices(source: DrawSource) -> Self {
        match source {
            DrawSource::Objects { posed: true, .. } => Self::SKINNED,
            DrawSource::Objects { .. } => Self::empty(),
            DrawSource::Level | DrawSource::Sky => Self::WORLD,
        }
    }

    /// Narrows a picture's features to one draw's.
    pub fn for_draw(self, draw: &Draw, batch: &Batch) -> Self {
        let (material, mut own) = (
            &batch.material,
            self & (Self::FOG | Self::OF_DISPLAY | Self::EXPOSED) | Self::of_vertices(draw.source),
        );
        if !draw.touches.misses_fog {
            own |= self & Self::from_iter(Self::OF_VOLUMES);
        }
        own.set(Self::TINTED, matches!(draw.source, DrawSource::Objects { tinted: true, .. }));
        if self.intersects(Self::OF_DISPLAY - Self::SHOW_LIGHT) {
            return own;
        }
        if let Some(reflection) = material.reflection {
            let has_view = draw.mirror.is_some() && reflection.image != Reflected::Surroundings;
            own |= if has_view { Self::MIRROR } else { Self::PROBES };
        }
        if !batch.takes_light {
            return own;
        }
        own |= self & (Self::SUN | Self::SUNS | Self::CASCADES | Self::MANY_LIGHTS);
        if draw.touches.lights {
            own |= Self::LIGHTS | self & (Self::ROOMS | Self::CUBES | Self::SPOTS);
        }
        if own.intersects(Self::LIGHTS | Self::SUN) {
            if self.contains(Self::GOURAUD) || material.shading == Shading::Gouraud {
                // A vertex goes through every light.
                own |= Self::GOURAUD | self & (Self::ROOMS | Self::SPOTS);
            }
            if self.contains(Self::MASK) && batch.pass == embrasure_scene::Pass::Solid {
                own |= self & (Self::MASK | Self::MULTISAMPLED);
            }
        }
        let has_baked_light = !material.takes_ambient_light();
        own.set(Self::OBJECT_SHADOWS, draw.touches.object_shadows && has_baked_light);
        own.set(Self::GRID, self.contains(Self::GRID) && !has_baked_light);
        own
    }
}
