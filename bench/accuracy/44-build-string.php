<?php
// Builds a list with sprintf and implode, or by appending.
const ROUNDS = 230;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

for ($round = 0; $round < ROUNDS; $round++) {
    $html = '';
    $items = [];
    for ($i = 0; $i < 1000; $i++) {
        if ($after) {
            $html .= "<li id=\"$i\">$round</li>";
        } else {
            $items[] = sprintf('<li id="%d">%d</li>', $i, $round);
        }
    }
    $sum += strlen($after ? $html : implode('', $items));
}
echo $sum, "\n";
