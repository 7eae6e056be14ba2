<?php
// Tests membership with in_array, or with isset.
const ROUNDS = 170000;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$allowed = range(0, 190, 3);
$is_allowed = array_flip($allowed);
for ($round = 0; $round < ROUNDS; $round++) {
    $id = mt_rand(0, 200);
    $sum += (int) ($after ? isset($is_allowed[$id]) : in_array($id, $allowed, true));
}
echo $sum, "\n";
