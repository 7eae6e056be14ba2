<?php
// Keeps points as arrays, or as objects.
const ROUNDS = 5;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

final class Point
{
    public function __construct(public int $x, public int $y)
    {
    }
}

for ($round = 0; $round < ROUNDS; $round++) {
    $points = [];
    for ($i = 0; $i < 40000; $i++) {
        $points[] = $after ? new Point($i, $round) : ['x' => $i, 'y' => $round];
    }
    foreach ($points as $point) {
        $sum += $after ? $point->x * $point->y : $point['x'] * $point['y'];
    }
}
echo $sum, "\n";
