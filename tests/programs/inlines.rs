//! Iterator adapters, which all end up inlined into one loop. The argument is the number of rounds.
use std::collections::BTreeMap;

#[inline(never)]
fn tally(round: u64) -> usize {
    let mut counts = BTreeMap::new();
    (0..2000u64)
        .map(|n| n.wrapping_mul(round | 1) % 257)
        .filter(|n| n % 3 != 0)
        .for_each(|n| *counts.entry(n.to_string()).or_insert(0usize) += 1);
    counts.values().sum()
}

fn main() {
    let rounds = std::env::args().nth(1).map_or(1, |text| text.parse().unwrap());
    println!("{}", (0..rounds).map(tally).sum::<usize>());
}
