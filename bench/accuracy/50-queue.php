<?php
// Keeps a queue with array_shift, or in an SplQueue.
const ROUNDS = 140000;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$queue = $after ? new SplQueue() : [];
for ($round = 0; $round < ROUNDS; $round++) {
    $queue[] = mt_rand(0, 1000);
    if (count($queue) > 60) {
        $sum += $after ? $queue->dequeue() : array_shift($queue);
    }
}
echo $sum, "\n";
