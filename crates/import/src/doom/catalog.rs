//! What the game knows and its WADs do not say. After Matthew Fell's *Unofficial Doom Specs*.

use embrasure_formats::doom::{Animation, Line};

/// For each kind of thing: its number, then its sprite and the frames that it shows while idle.
/// `*` gives off light, `^` hangs from the ceiling and `~` is a shadow.
const THINGS: &str = "
    3004 POSSAB  9 SPOSAB  65 CPOSAB  84 SSWVAB  3001 TROOAB  3002 SARGAB  58 SARGAB~  3006 SKULAB*
    3005 HEADA  69 BOS2AB  3003 BOSSAB  68 BSPIAB  71 PAINA  66 SKELAB  67 FATTAB  64 VILEAB
    7 SPIDAB  16 CYBRAB  88 BBRNA  72 KEENA^
    2005 CSAWA  2001 SHOTA  82 SGN2A  2002 MGUNA  2003 LAUNA  2004 PLASA  2006 BFUGA
    2007 CLIPA  2008 SHELA  2010 ROCKA  2047 CELLA  2048 AMMOA  2049 SBOXA  2046 BROKA  17 CELPA
    8 BPAKA  2011 STIMA  2012 MEDIA  2014 BON1ABCDCB  2015 BON2ABCDCB  2018 ARM1AB  2019 ARM2AB
    83 MEGAABCD*  2013 SOULABCDCB*  2022 PINVABCD*  2023 PSTRA*  2024 PINSABCD*  2025 SUITA*
    2026 PMAPABCDCB*  2045 PVISAB*
    5 BKEYAB  40 BSKUAB  13 RKEYAB  38 RSKUAB  6 YKEYAB  39 YSKUAB
    2035 BAR1AB  70 FCANABC*  48 ELECA  30 COL1A  32 COL3A  31 COL2A  36 COL5AB  33 COL4A  37 COL6A
    47 SMITA  43 TRE1A  54 TRE2A  2028 COLUA*  85 TLMPABCD*  86 TLP2ABCD*  34 CANDA*  35 CBRAA*
    44 TBLUABCD*  45 TGRNABCD*  46 TREDABCD*  55 SMBTABCD*  56 SMGTABCD*  57 SMRTABCD*
    41 CEYEABCB*  42 FSKUABC*
    49 GOR1ABCB^  63 GOR1ABCB^  50 GOR2A^  59 GOR2A^  51 GOR3A^  61 GOR3A^  52 GOR4A^  60 GOR4A^
    53 GOR5A^  62 GOR5A^  73 HDB1A^  74 HDB2A^  75 HDB3A^  76 HDB4A^  77 HDB5A^  78 HDB6A^
    25 POL1A  26 POL6AB  27 POL4A  28 POL2A  29 POL3AB*  24 POL5A  79 POB1A  80 POB2A  81 BRS1A
    10 PLAYW  12 PLAYW  15 PLAYN  18 POSSL  19 SPOSL  20 TROOM  21 SARGN  22 HEADL";

/// Starts, in order of preference.
pub(super) const STARTS: [u16; 5] = [1, 2, 3, 4, 11];
/// Teleport landings, the last boss's markers, the dead lost soul and editors' cameras.
pub(super) const UNSEEN: [u16; 5] = [14, 87, 89, 23, 32000];

/// How a kind of thing looks.
#[derive(Debug, Clone, Copy)]
pub(super) struct Appearance {
    pub sprite: &'static str,
    /// A letter for each.
    pub frames: &'static str,
    pub glows: bool,
    pub hangs: bool,
    pub is_shadow: bool,
}

pub(super) fn appearance(kind: u16) -> Option<Appearance> {
    let words = THINGS.split_whitespace();
    let (_, entry) =
        words.clone().zip(words.skip(1)).find(|(number, _)| number.parse() == Ok(kind))?;
    let (sprite, frames) = entry.trim_end_matches(['*', '^', '~']).split_at(4);
    let [glows, hangs, is_shadow] = ['*', '^', '~'].map(|mark| entry.ends_with(mark));
    Some(Appearance { sprite, frames, glows, hangs, is_shadow })
}

pub(super) fn animations() -> Vec<Animation> {
    let flats = "NUKAGE1 NUKAGE3 FWATER1 FWATER4 SWATER1 SWATER4 LAVA1 LAVA4 BLOOD1 BLOOD3
        RROCK05 RROCK08 SLIME01 SLIME04 SLIME05 SLIME08 SLIME09 SLIME12";
    let walls = "BLODGR1 BLODGR4 BLODRIP1 BLODRIP4 FIREBLU1 FIREBLU2 FIRELAV3 FIRELAVA
        FIREMAG1 FIREMAG3 FIREWALA FIREWALL GSTFONT1 GSTFONT3 ROCKRED1 ROCKRED3 SLADRIP1 SLADRIP3
        BFALL1 BFALL4 SFALL1 SFALL4 WFALL1 WFALL4 DBRAIN1 DBRAIN4";
    let listed = |(is_wall, names): (bool, &'static str)| {
        let pairs = names.split_whitespace().zip(names.split_whitespace().skip(1)).step_by(2);
        pairs.map(move |(first, last)| Animation {
            is_wall,
            ends: [first.into(), last.into()],
            tics: 8,
        })
    };
    [(false, flats), (true, walls)].into_iter().flat_map(listed).collect()
}

/// Whether a line's textures slide to the left.
pub(super) fn scrolls(special: u16, is_hexen: bool) -> bool {
    special == if is_hexen { 100 } else { 48 }
}

/// Whether a line moves the floors or ceilings of the sectors that have its tag. Those of the Doom
/// format that do not are exits, teleports, lights, scrollers and Boom's effects.
pub(super) fn moves_sectors(special: u16, is_hexen: bool) -> bool {
    if is_hexen {
        return matches!(special, 10..=13 | 20..=47 | 60..=69);
    }
    !matches!(special, 0 | 11..=13 | 17 | 35 | 39 | 48 | 51 | 52 | 79..=81 | 85 | 97 | 104 | 124..=126 | 138 | 139 | 207..=210 | 213..=218 | 223..=226 | 242..=255 | 260..=272)
}

/// Whether a line opens the door behind it.
pub(super) fn moves_own_sector(line: &Line, is_hexen: bool) -> bool {
    let is_untagged = line.tag == 0 && moves_sectors(line.special, is_hexen);
    is_untagged || !is_hexen && matches!(line.special, 1 | 26..=28 | 31..=34 | 117 | 118)
}
