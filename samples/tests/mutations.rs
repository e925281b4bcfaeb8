//! Damaged files of every format load or are refused, and never panic.

use embrasure_samples::Parser;
use fastrand::Rng;

/// Numbers at the edges of what a field can hold.
const WORDS: [u32; 6] = [u32::MAX, 1 << 31, 0x7fff_ffff, 0x7f80_0000, 0x7f7f_ffff, 1 << 16];
const NUMBERS: [&str; 8] = ["-1", "0", "1e38", "-1e300", "1e-40", "nan", "4294967295", "65536"];

fn damaged(whole: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    for _ in 0..random.usize(1..4) {
        let place = random.usize(..bytes.len());
        if whole.is_ascii()
            && let Some(digit) = bytes[place..].iter().position(u8::is_ascii_digit)
        {
            bytes.splice(
                place + digit..=place + digit,
                NUMBERS[random.usize(..NUMBERS.len())].bytes(),
            );
        } else if let Some(word) =
            bytes.get_mut(place & !3..(place & !3) + 4).filter(|_| random.bool())
        {
            word.copy_from_slice(&WORDS[random.usize(..WORDS.len())].to_le_bytes());
        } else {
            bytes[place] = [0, 1, 27, 0x80, 0xff, random.u8(..)][random.usize(..6)];
        }
    }
    if random.u8(..16) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}

#[test]
fn every_sample_loads_and_survives_damage() {
    for (parser, name) in Parser::ALL {
        let (mut random, mut accepted, cases) = (Rng::with_seed(1), 0, parser.cases());
        let rounds = if matches!(parser, Parser::Map | Parser::PortalFile) { 150 } else { 1500 };
        for case in &cases {
            case.load(case.whole()).unwrap();
            for _ in 0..rounds / cases.len() {
                accepted += usize::from(case.run(&damaged(case.whole(), &mut random)));
            }
        }
        assert!(accepted > rounds / 20, "{name}: only {accepted} of {rounds} got past the parser");
    }
}
