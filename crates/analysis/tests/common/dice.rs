/// A seeded random number generator (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    /// A log-normal value. The sum of twelve uniform values is close to a standard normal one.
    pub fn around(&mut self, median: f64, noise: f64) -> f64 {
        median * (noise * (0..12).map(|_| self.between(-0.5, 0.5)).sum::<f64>()).exp()
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * self.between(1e-9, 1.0).ln()
    }
}
