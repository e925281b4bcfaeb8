//! Opens what the command line names.

use crate::cli::techniques::Method;
use crate::cli::{BuildArgs, PictureArgs, SourceArgs};
use crate::{output, progress};
use anyhow::{Result, ensure};
use embrasure::glam::Vec3;
use embrasure::{CompiledMap, Level, LoadOptions, Loaded, Report, Scene, View, compile, map_space};
use std::path::Path;
use std::sync::Arc;

impl BuildArgs {
    pub fn options(&self) -> LoadOptions {
        LoadOptions {
            data: self.data.clone(),
            project: std::env::current_dir().ok(),
            compile: compile::Options {
                bsp: !self.no_bsp,
                vis: !self.no_vis,
                light: !self.no_light,
                draft: self.draft,
                texel_size: self.texel_size.map(|units| units / map_space::UNITS_PER_METRE),
            },
            ..LoadOptions::default()
        }
    }

    /// Fails if there are warnings and they are to count as errors.
    pub fn check_strict(&self, report: &Report) -> Result<()> {
        ensure!(
            !self.strict || report.warnings.is_empty(),
            "there are warnings, and --strict is set"
        );
        Ok(())
    }
}

impl SourceArgs {
    pub fn options(&self) -> LoadOptions {
        LoadOptions { level: self.level.clone(), ..self.build.options() }
    }

    /// The file, if it is a map's source.
    pub fn map(&self) -> Option<&Path> {
        let is_map = |file: &&Path| {
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("map")) && !file.is_dir()
        };
        self.file.as_deref().filter(is_map)
    }

    /// The folder or archive, if it is one.
    pub fn collection(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| embrasure::holds_levels(file))
    }

    pub fn load(&self, options: &LoadOptions) -> Result<Subject> {
        use embrasure_assets::{DEMO, FILES};
        match (self.map(), &self.file) {
            (Some(map), _) => Subject::of_map(&embrasure::compile_map(map, options)?, false),
            (_, Some(file)) => Ok(embrasure::load(file, options)?.into()),
            _ => Ok(embrasure::load_from_memory(DEMO, FILES, options)?.into()),
        }
    }
}

/// Loads the level and prints its warnings.
pub fn load(args: &SourceArgs) -> Result<Subject> {
    let options = args.options();
    let loaded = progress::shown(&options.progress, || args.load(&options))?;
    output::warn(&loaded.report);
    args.build.check_strict(&loaded.report)?;
    Ok(loaded)
}

/// glibc keeps what a load's threads have freed, where the driver's threads cannot use it. That is
/// 10 to 20 MB of the peak on OpenArena's levels.
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it only declares a function, which takes no pointer")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// A level that is ready to be drawn.
pub struct Subject {
    pub level: Arc<Level>,
    pub scene: Scene,
    pub report: Report,
    /// In metres; empty if the level does not leak.
    pub leak: Vec<Vec3>,
}

impl From<Loaded> for Subject {
    fn from(Loaded { level, report, .. }: Loaded) -> Self {
        return_freed_memory();
        let level = Arc::new(level);
        Self { scene: Scene::new(level.clone()), level, report, leak: Vec::new() }
    }
}

impl Subject {
    /// One that `is_preview` has no gates.
    pub fn of_map(map: &CompiledMap, is_preview: bool) -> Result<Self> {
        let loaded = if is_preview { map.preview() } else { map.level() };
        let leak = map.leak_trail.iter().flatten().map(|&point| map_space::position(point));
        Ok(Self { leak: leak.collect(), ..loaded.map_err(anyhow::Error::from_boxed)?.into() })
    }

    pub fn check_ray_caster(&self) -> Result<()> {
        ensure!(
            self.level.sectors.is_some(),
            "the ray caster needs a 2D form, as Doom levels have, and this level has none"
        );
        Ok(())
    }

    /// Sets the scene up as the options ask, and returns their view of it.
    pub fn view(&mut self, args: &PictureArgs) -> Result<View> {
        if args.techniques.renderer == Method::Raycast {
            self.check_ray_caster()?;
        }
        self.scene.set_time(args.time);
        let mut view = View::new(args.camera.camera(&self.level, args.size, args.time));
        view.frozen = args.camera.frozen(self.level.space, view.camera);
        args.techniques.apply(&mut self.scene, &mut view);
        Ok(view)
    }
}

/// A view with the same settings that remembers no level of detail and no fading shadow.
pub fn fresh(view: &View) -> View {
    let mut fresh = View::new(view.camera);
    (fresh.culling, fresh.options, fresh.frozen) = (view.culling, view.options, view.frozen);
    fresh
}
