<?php
// Jumps about in a table that is far larger than the first-level cache.
declare(strict_types=1);

const SIZE = 100000;

$table = [];
for ($i = 0; $i < SIZE; $i++) {
    $table[$i * 7919] = $i;
}
$sum = 0;
for ($i = 0; $i < SIZE; $i++) {
    $sum += $table[$i * 48271 % SIZE * 7919];
}
echo $sum, "\n";
