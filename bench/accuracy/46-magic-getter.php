<?php
// Reads a field through __get, or through a method.
const ROUNDS = 360000;
$after = $argv[1] === 'after';
$sum = 0;
mt_srand(1);

final class Settings
{
    private array $values = ['width' => 80];

    public function __get(string $name): int
    {
        return $this->values[$name];
    }

    public function width(): int
    {
        return $this->values['width'];
    }
}

$settings = new Settings();
for ($round = 0; $round < ROUNDS; $round++) {
    $sum += $after ? $settings->width() : $settings->width;
}
echo $sum, "\n";
