//! What a texture's name, shader script and flags say about the side and brush that carry it.

use crate::classic::{self, Kind};
use embrasure_compile::{Fill, Surface};
use embrasure_formats::shader_script::Shader;
use embrasure_scene::Contents;

/// What a side makes of its brush.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// Leaves it to the other sides.
    Nothing,
    Filled(Fill),
    /// Marks the point that its entity turns about.
    Origin,
    /// Is only for other tools.
    Ignored,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Traits {
    pub meaning: Meaning,
    pub surface: Surface,
    pub is_detail: bool,
    /// Whether what is behind it may show.
    pub is_see_through: bool,
    /// Of 255.
    pub opacity: u8,
    pub has_script: bool,
}

const SURFACE_PARMS: [(&str, Meaning); 16] = [
    ("origin", Meaning::Origin),
    ("areaportal", Meaning::Filled(Fill::AreaPortal)),
    ("hint", Meaning::Filled(Fill::Hint)),
    ("playerclip", Meaning::Filled(Fill::Clip)),
    ("lava", Meaning::Filled(Fill::Lava)),
    ("slime", Meaning::Filled(Fill::Slime)),
    ("water", Meaning::Filled(Fill::Water)),
    ("sky", Meaning::Filled(Fill::Sky)),
    ("skip", Meaning::Nothing),
    ("monsterclip", Meaning::Ignored),
    ("botclip", Meaning::Ignored),
    ("clusterportal", Meaning::Ignored),
    ("donotenter", Meaning::Ignored),
    ("lightgrid", Meaning::Ignored),
    ("fog", Meaning::Filled(Fill::Fog)),
    ("nonsolid", Meaning::Filled(Fill::Illusionary)),
];

/// Quake 2's content flags; the first whose bits are all set counts.
const CONTENT_FLAGS: [(u32, Meaning); 12] = [
    (0x100_0000, Meaning::Origin),
    (0x8000, Meaning::Filled(Fill::AreaPortal)),
    (0x8, Meaning::Filled(Fill::Lava)),
    (0x10, Meaning::Filled(Fill::Slime)),
    (0x20, Meaning::Filled(Fill::Water)),
    (0x2, Meaning::Filled(Fill::Fence)),
    (0x1_0040, Meaning::Filled(Fill::Fence)),
    (0x40, Meaning::Filled(Fill::Illusionary)),
    (0x1_0001, Meaning::Filled(Fill::Solid)),
    (0x2_0001, Meaning::Filled(Fill::Solid)),
    (0x1_0000, Meaning::Filled(Fill::Clip)),
    (0x2_0000, Meaning::Ignored),
];
const CONTENTS_DETAIL: u32 = 0x800_0000;
const SURFACE_SKY: u32 = 0x4;
const SURFACE_THIRD_OPAQUE: u32 = 0x10;
const SURFACE_TWO_THIRDS_OPAQUE: u32 = 0x20;
const SURFACE_NO_DRAW: u32 = 0x80;
const SURFACE_HINT: u32 = 0x100;
const SURFACE_SKIP: u32 = 0x200;

fn meaning_of_name(name: &str) -> Meaning {
    match (classic::short_name(name), Kind::of(name)) {
        ("skip", _) => Meaning::Nothing,
        ("origin", _) => Meaning::Origin,
        ("hint" | "hintskip", _) => Meaning::Filled(Fill::Hint),
        ("areaportal", _) => Meaning::Filled(Fill::AreaPortal),
        (
            "monsterclip" | "botclip" | "clusterportal" | "donotenter" | "nodrop" | "lightgrid",
            _,
        ) => Meaning::Ignored,
        _ if classic::is_clip(name) => Meaning::Filled(Fill::Clip),
        (_, Kind::Sky) => Meaning::Filled(Fill::Sky),
        (_, Kind::Liquid(Contents::Lava)) => Meaning::Filled(Fill::Lava),
        (_, Kind::Liquid(Contents::Slime)) => Meaning::Filled(Fill::Slime),
        (_, Kind::Liquid(_)) => Meaning::Filled(Fill::Water),
        (_, Kind::Wall | Kind::Fence) => Meaning::Filled(Fill::Solid),
    }
}

impl Traits {
    /// `script` comes with whether its stages let anything show through.
    pub fn of_texture(name: &str, script: Option<(&Shader, bool)>) -> Self {
        let (meaning, is_hidden, is_see_through) = match script {
            Some((script, is_see_through)) => {
                let is_hidden = script.has_parm("nodraw") || classic::is_tool(name);
                // On something that is drawn, a clip only adds collision.
                let has_look = !is_hidden && !script.stages.is_empty();
                let parms = SURFACE_PARMS.iter().filter(|(parm, meaning)| {
                    script.has_parm(parm) && !(has_look && *meaning == Meaning::Ignored)
                });
                let parm = parms
                    .map(|&(_, meaning)| {
                        if has_look && meaning == Meaning::Filled(Fill::Clip) {
                            Meaning::Filled(Fill::Fence)
                        } else {
                            meaning
                        }
                    })
                    .next();
                (
                    parm.unwrap_or(Meaning::Filled(Fill::Solid)),
                    is_hidden,
                    script.has_parm("trans") || (is_see_through && !is_hidden),
                )
            }
            None => (meaning_of_name(name), classic::is_tool(name), Kind::of(name) == Kind::Fence),
        };
        let surface = match () {
            _ if meaning == Meaning::Filled(Fill::Hint) && !name.ends_with("skip") => Surface::Hint,
            _ if is_hidden => Surface::Hidden,
            _ => Surface::Drawn,
        };
        let is_detail = script.is_some_and(|(script, _)| script.has_parm("detail"));
        Self {
            meaning,
            surface,
            is_detail,
            is_see_through,
            opacity: 255,
            has_script: script.is_some(),
        }
    }

    /// How much say it has in what its brush is. Caulk and its kin go on the unseen sides of anything.
    pub fn say(&self) -> u8 {
        match self.meaning {
            Meaning::Nothing => 0,
            Meaning::Filled(Fill::Solid | Fill::Illusionary) if self.surface == Surface::Hidden => {
                1
            }
            _ => 2,
        }
    }

    /// Adds what a side's own flags say. Where there is a script, only "detail" counts.
    pub fn with_flags(mut self, [contents, surface]: [u32; 2]) -> Self {
        self.is_detail |= contents & CONTENTS_DETAIL != 0;
        if self.has_script {
            return self;
        }
        if let Some((_, meaning)) = CONTENT_FLAGS.iter().find(|(flag, _)| contents & flag == *flag)
        {
            self.meaning = *meaning;
        }
        let has = |flag| surface & flag != 0;
        if has(SURFACE_HINT) {
            (self.meaning, self.surface) = (Meaning::Filled(Fill::Hint), Surface::Hint);
        } else if has(SURFACE_SKIP) {
            (self.meaning, self.surface) = (Meaning::Nothing, Surface::Hidden);
        } else if has(SURFACE_SKY) {
            self.meaning = Meaning::Filled(Fill::Sky);
        } else if has(SURFACE_NO_DRAW) {
            self.surface = Surface::Hidden;
        } else if has(SURFACE_THIRD_OPAQUE | SURFACE_TWO_THIRDS_OPAQUE) {
            (self.opacity, self.is_see_through) =
                (if has(SURFACE_THIRD_OPAQUE) { 85 } else { 170 }, true);
        }
        self
    }
}
