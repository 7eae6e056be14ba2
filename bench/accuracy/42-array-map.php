<?php
// Totals prices with callbacks, or with a loop.
const ROUNDS = 390;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$prices = array_map(fn() => mt_rand(1, 1000), range(1, 1000));
for ($round = 0; $round < ROUNDS; $round++) {
    if ($after) {
        foreach ($prices as $price) {
            if ($price > 300) {
                $sum += 2 * $price;
            }
        }
    } else {
        $dear = array_filter($prices, fn($price) => $price > 300);
        $sum += array_sum(array_map(fn($price) => 2 * $price, $dear));
    }
}
echo $sum, "\n";
