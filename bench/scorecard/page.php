<?php
// Renders a page with Twig.
require 'Twig/autoload.php';

const ROUNDS = 100;

/* unused code */

$page = '{% for row in rows %}<li>{{ row.name|upper }}: {{ row.price|number_format(2) }}{% endfor %}';
$twig = new Twig\Environment(new Twig\Loader\ArrayLoader(['page' => $page]));
$rows = array_map(fn (int $i): array => ['name' => "item <$i>", 'price' => $i / 8], range(1, 30));
$size = 0;
for ($round = 0; $round < ROUNDS; $round++) {
    $size += strlen($twig->render('page', ['rows' => $rows]));
}
echo $size, "\n";
