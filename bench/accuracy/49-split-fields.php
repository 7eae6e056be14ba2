<?php
// Splits settings with a pattern, or with explode.
const ROUNDS = 210;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

$lines = array_map(fn($id) => "option_$id=" . mt_rand(0, 99999), range(1, 600));
for ($round = 0; $round < ROUNDS; $round++) {
    foreach ($lines as $line) {
        if ($after) {
            [$name, $value] = explode('=', $line, 2);
        } else {
            preg_match('/^(\w+)=(.*)$/', $line, $found);
            [, $name, $value] = $found;
        }
        $sum += strlen($name) + (int) $value;
    }
}
echo $sum, "\n";
