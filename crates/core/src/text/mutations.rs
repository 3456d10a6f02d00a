//! A seeded fuzzer for parsers. It is quick by default; `FLIPLAB_FUZZ_SECONDS` makes it go on.

use std::time::Instant;

use crate::rng::Rng;

const MIN_TRIALS: u64 = 3000;
const PAST_U64: &str = "18446744073709551616";
const PIECES: [&str; 24] = [
    "\"", "[", "]", "(;", ";)", "{", "}", "\n", "\r", ",", ";", "\t", "-", "=", ".", "\0", "é",
    "\u{feff}", "pass", "0", "99", "1e999", PAST_U64, "[[a]]",
];

/// Feeds damaged `samples` to `parse`, which must not panic, and must accept some and refuse some.
pub fn check(samples: &[Vec<u8>], mut parse: impl FnMut(&[u8]) -> Option<()>) {
    for sample in samples {
        // Mutations of a sample that is refused anyway would never get far.
        assert!(parse(sample).is_some(), "refused: {}", String::from_utf8_lossy(sample));
    }

    let seconds = std::env::var("FLIPLAB_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (started, mut outcomes) = (Instant::now(), [0; 2]);
    let continues = |trial: &u64| *trial < MIN_TRIALS || started.elapsed().as_secs() < seconds;
    for trial in (0..).take_while(continues) {
        let bytes = mutated(samples, Rng::new(1, trial));
        match crate::error::catch_panic(|| parse(&bytes)) {
            Ok(outcome) => outcomes[usize::from(outcome.is_some())] += 1,
            Err(why) => panic!("{why}, on {:?}", String::from_utf8_lossy(&bytes)),
        }
    }

    assert!(outcomes[0] > 0 && outcomes[1] > 0, "refused and accepted: {outcomes:?}");
}

/// One of the `samples`, with up to four byte ranges replaced.
fn mutated(samples: &[Vec<u8>], mut rng: Rng) -> Vec<u8> {
    let mut bytes = samples[rng.below(samples.len())].clone();
    for _ in 0..=rng.below(4) {
        let start = rng.below(bytes.len() + 1);
        let end = bytes.len().min(start + [0, 1, 1, 4, 1000][rng.below(5)]);
        let other = &samples[rng.below(samples.len())];
        let piece = match rng.below(4) {
            0 => Vec::new(),
            1 => vec![rng.draw() as u8],
            2 => PIECES[rng.below(PIECES.len())].repeat([1, 1, 1, 300][rng.below(4)]).into_bytes(),
            _ => other.iter().skip(rng.below(other.len())).take(rng.below(40)).copied().collect(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

/// Copies of an ASCII `text`, each with a typo in one line. That line keeps a letter or a digit if
/// it had one, since no reader could notice a line that has vanished.
pub fn with_one_typo(text: &str) -> impl Iterator<Item = String> {
    let damage = move |trial| {
        let (mut rng, mut lines) = (Rng::new(2, trial), Vec::from_iter(text.lines()));
        // Readers take the first lines for titles, so those get more than their share.
        let at = rng.below(lines.len()).min([0, 1, usize::MAX, usize::MAX][rng.below(4)]);
        let line = lines[at];

        let start = [0, rng.below(line.len() + 1)][rng.below(3).min(1)];
        let end = line.len().min(start + [0, 0, 1, 1, 3, line.len()][rng.below(6)]);
        let piece = match rng.below(3) {
            0 => String::new(),
            1 => char::from(b' ' + rng.below(95) as u8).into(),
            _ => PIECES[rng.below(PIECES.len())].replace(['\n', '\r'], "#"),
        };

        let damaged = format!("{}{piece}{}", &line[..start], &line[end..]);
        let is_gone =
            line.contains(char::is_alphanumeric) && !damaged.contains(char::is_alphanumeric);
        lines[at] = &damaged;
        (!is_gone).then(|| lines.join("\n"))
    };
    (0..MIN_TRIALS).filter_map(damage)
}
