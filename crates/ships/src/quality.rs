//! What quality makes an item worth.

use serde::Serialize;

/// The price of an item of this quality, whose catalog price is `base`.
pub fn price(base: u64, quality: f64) -> u64 {
    (base as f64 * (0.25 + 7.75 * quality * quality * quality)) as u64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Common,
    Uncommon,
    Rare,
    Epic,
    Legendary,
}

/// An item's quality as players see it, such as `rare +2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Rarity {
    pub tier: Tier,
    pub upgrades: u32,
}

impl Rarity {
    pub fn of(quality: f64) -> Rarity {
        use Tier::*;
        let tiers = [(Common, 0.3), (Uncommon, 0.45), (Rare, 0.6), (Epic, 0.75), (Legendary, 0.9)];
        let reached = tiers.into_iter().rfind(|tier| tier.1 < quality + 0.001);
        let (tier, threshold) = reached.unwrap_or(tiers[0]);
        Rarity { tier, upgrades: ((quality - threshold) / 0.0499) as u32 }
    }
}

impl std::fmt::Display for Rarity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tier.serialize(&mut *f)?;
        if self.upgrades > 0 { write!(f, " +{}", self.upgrades) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_15_price_and_rarity() {
        assert_eq!([0.0, 0.7, 1.0].map(|quality| price(1000, quality)), [250, 2908, 8000]);
        let rarities = [0.0, 0.4495, 0.7, 1.0].map(|quality| Rarity::of(quality).to_string());
        assert_eq!(rarities, ["common", "uncommon", "rare +2", "legendary +2"]);
    }
}
