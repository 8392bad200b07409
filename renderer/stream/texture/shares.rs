//! Divides the texture budget among the formats, in whole layers.

/// What one format asks for, in layers.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub layer_bytes: u64,
    /// For its pinned pages; for those and all that are admitted; and for all that it has. None is below the one before.
    pub least: u64,
    pub needed: u64,
    pub most: u64,
}

fn bytes<const N: usize>(claims: &[Claim; N], layers: &[u64; N]) -> u64 {
    claims.iter().zip(layers).map(|(claim, layers)| claim.layer_bytes * layers).sum()
}

/// The bytes of streamed pages, beside `overhead` bytes of others, that are sure to fit however they are divided.
pub fn room<const N: usize>(claims: &[Claim; N], budget: u64, overhead: u64) -> u64 {
    if bytes(claims, &claims.map(|claim| claim.most)) <= budget {
        return u64::MAX;
    }
    // Each format may leave its last layer all but empty.
    let rounding: u64 = claims.iter().filter(|claim| claim.most > 0).map(|claim| claim.layer_bytes).sum();
    budget.saturating_sub(overhead + rounding)
}

/// The layers of each format. A change copies pools, so `current` stays for as long as it serves.
pub fn divide<const N: usize>(claims: &[Claim; N], budget: u64, current: [u64; N]) -> [u64; N] {
    let can_grow = |layers: &[u64; N], format: usize| {
        layers[format] < claims[format].most && bytes(claims, layers) + claims[format].layer_bytes <= budget
    };
    let serves = |format: usize| {
        (claims[format].needed..=2 * claims[format].most).contains(&current[format]) && !can_grow(&current, format)
    };
    if bytes(claims, &current) <= budget && (0..N).all(serves) {
        return current;
    }
    let needed = claims.map(|claim| claim.needed);
    let mut layers = if bytes(claims, &needed) <= budget { needed } else { claims.map(|claim| claim.least) };
    // What is left goes by need, so that all formats have the same room to spare.
    let fill = |layers: &[u64; N], format: usize| (layers[format] << 16) / needed[format].max(1);
    while let Some(format) = (0..N).filter(|&format| can_grow(&layers, format)).min_by_key(|&it| fill(&layers, it)) {
        layers[format] += 1;
    }
    layers
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn shares_keep_the_budget_meet_the_needs_that_fit_and_then_stay(
            steps in prop::array::uniform3([0u64..4, 0u64..20, 0u64..40]), spare in 0u64..200, current in prop::array::uniform3(0u64..50),
        ) {
            let claims: [Claim; 3] = std::array::from_fn(|format| {
                let [least, more, rest] = steps[format];
                Claim { layer_bytes: 1 << format, least, needed: least + more, most: least + more + rest }
            });
            let budget = bytes(&claims, &claims.map(|claim| claim.least)) + spare;
            let layers = divide(&claims, budget, current);
            let fits = bytes(&claims, &claims.map(|claim| claim.needed)) <= budget;
            prop_assert!(bytes(&claims, &layers) <= budget);
            let owed = claims.map(|claim| if fits { claim.needed } else { claim.least });
            prop_assert!(layers.iter().zip(owed).all(|(layers, owed)| *layers >= owed));
            prop_assert_eq!(divide(&claims, budget, layers), layers);
        }
    }
}
