<?php
// Sorts shuffled numbers, so the branch predictor can only guess at each comparison.
declare(strict_types=1);

mt_srand(1);
$numbers = range(1, 30000);
shuffle($numbers);
sort($numbers);
echo $numbers[0], ' ', end($numbers), "\n";
