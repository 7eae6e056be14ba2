<?php
// Asks whether a file exists each time, or remembers the answer.
const ROUNDS = 64000;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$known = [];
for ($round = 0; $round < ROUNDS; $round++) {
    $path = '/usr/include/' . strtolower(['Stdio', 'Stdlib', 'Absent'][mt_rand(0, 2)]) . '.h';
    $sum += (int) ($after ? $known[$path] ??= file_exists($path) : file_exists($path));
}
echo $sum, "\n";
