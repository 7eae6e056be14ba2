<?php
// About a million instructions, after the many more that PHP takes to start.
const ROUNDS = 100;

/* unused code */

$size = 0;
for ($round = 0; $round < ROUNDS; $round++) {
    $words = explode(' ', 'the quick brown fox jumps over the lazy dog');
    sort($words);
    $size += strlen(json_encode(array_count_values($words)));
}
echo $size, "\n";
