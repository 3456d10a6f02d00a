//! Seeded random streams. The generator is part of the dataset format, so it never changes.

/// xoroshiro128++ (Blackman and Vigna): only shifts, adds and XORs, so it runs in vector lanes too.
#[derive(Clone, Debug)]
pub struct Rng {
    pub(crate) state: [u64; 2],
}

/// The SplitMix64 step: a bijection that scatters neighbouring inputs.
pub fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A seed for one purpose, unrelated to the seeds of other purposes.
pub fn derive(seed: u64, purpose: &str) -> u64 {
    purpose.bytes().fold(mix(seed), |seed, byte| mix(seed ^ u64::from(byte)))
}

/// Maps the high half of a draw to `0..n`.
pub(crate) fn scale(draw: u64, n: usize) -> usize {
    (((draw >> 32) * n as u64) >> 32) as usize
}

impl Rng {
    /// Stream number `index` of `seed`. Every step is invertible, so no two pairs share a state.
    pub fn new(seed: u64, index: u64) -> Self {
        let key = mix(seed);
        let second = mix(index ^ key);
        Self { state: [mix(key ^ second), second] }
    }

    #[inline]
    pub fn draw(&mut self) -> u64 {
        let [a, b] = self.state;
        let c = a ^ b;
        self.state = [a.rotate_left(49) ^ c ^ c << 21, c.rotate_left(28)];
        a.wrapping_add(b).rotate_left(17).wrapping_add(a)
    }

    /// Uniform in `0..n`.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.draw()) * n as u128) >> 64) as usize
    }

    /// Uniform in `[0, 1)`.
    pub fn unit(&mut self) -> f64 {
        (self.draw() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by Box and Muller.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (std::f64::consts::TAU * self.unit()).cos()
    }

    /// The numbers `0..n` in random order.
    pub fn permutation(&mut self, n: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..n).collect();
        for i in (1..n).rev() {
            order.swap(i, self.below(i + 1));
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_and_the_mixer_give_their_reference_values() {
        let mut rng = Rng { state: [1, 2] };
        let draws = [rng.draw(), rng.draw(), rng.draw()];
        assert_eq!(draws, [393_217, 669_327_710_093_319, 1_732_421_326_133_921_491]);
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn neighbouring_seeds_and_indices_share_no_draw() {
        let streams = (0..20).flat_map(|seed| (0..20).map(move |index| Rng::new(seed, index)));
        let draws: std::collections::HashSet<u64> =
            streams.flat_map(|mut rng| (0..64).map(move |_| rng.draw())).collect();
        assert_eq!(draws.len(), 20 * 20 * 64);
    }
}
