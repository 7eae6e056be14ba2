// Counts and sorts words with the standard collections.
use std::collections::{BTreeSet, HashMap};

const ROUNDS: usize = 100;

/* unused code */

fn main() {
    let mut size = 0;
    for round in 0..ROUNDS {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for i in 0..400 {
            *counts.entry(format!("word{}", i * 7 % 150)).or_default() += round;
        }
        size += counts.into_keys().collect::<BTreeSet<_>>().len();
    }
    println!("{size}");
}
