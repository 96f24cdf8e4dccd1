/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)]
            .iter()
            .fold(self.0, |z, (shift, factor): &(u32, u64)| {
                (z ^ (z >> shift)).wrapping_mul(*factor)
            });
        low + (high - low) * (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    pub fn around(&mut self, median: f64, noise: f64) -> f64 {
        median * (noise * (0..12).map(|_| self.between(-0.5, 0.5)).sum::<f64>()).exp()
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * self.between(1e-9, 1.0).ln()
    }
}
