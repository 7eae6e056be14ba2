<?php
// Opens a log for each line, or keeps it open.
const ROUNDS = 15000;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$log = fopen('/dev/null', 'a');
for ($round = 0; $round < ROUNDS; $round++) {
    $line = date('c', $round) . " request $round\n";
    $sum += $after ? fwrite($log, $line) : file_put_contents('/dev/null', $line, FILE_APPEND);
}
echo $sum, "\n";
