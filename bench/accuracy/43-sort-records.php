<?php
// Sorts records with a callback, or by a column.
const ROUNDS = 5;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$records = array_map(fn($id) => ['id' => $id, 'score' => mt_rand()], range(1, 6000));
for ($round = 0; $round < ROUNDS; $round++) {
    $sorted = $records;
    if ($after) {
        $scores = array_column($sorted, 'score');
        array_multisort($scores, $sorted);
    } else {
        usort($sorted, fn($a, $b) => $a['score'] <=> $b['score']);
    }
    $sum += $sorted[$round]['score'];
}
echo $sum, "\n";
