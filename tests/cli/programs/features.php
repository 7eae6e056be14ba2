<?php

// Each spin(N) costs in proportion to N, so that the tests know where the cost belongs.

namespace Shop;

function spin(int $thousands): void
{
    for ($i = 0; $i < 1000 * $thousands; $i++) {
    }
}

trait Named
{
    public function name(): void
    {
    }
}

class Table
{
    use Named;

    public function total(): int
    {
        $twice = fn ($x) => 2 * $x;
        return array_sum(array_map(function ($x) use ($twice) {
            return $twice($x);
        }, [1, 2, 3]));
    }

    public function __call($name, $arguments)
    {
    }

    public function __destruct()
    {
        spin(1);
    }
}

class Shelf
{
    use Named;
}

function numbers()
{
    for ($i = 0; $i < 3; $i++) {
        spin(10);
        yield $i;
    }
}

function even(int $n): bool
{
    spin(10);
    return $n === 0 || odd($n - 1);
}

function odd(int $n): bool
{
    spin(10);
    return $n !== 0 && even($n - 1);
}

function fail(): void
{
    throw new \RuntimeException();
}

function pause(): void
{
    spin(10);
    \Fiber::suspend();
    spin(10);
}

function leave(): void
{
    exit(0);
}

$table = new Table();
$table->total();
$table->missing();
foreach ([$table, new Shelf(), $table] as $named) {
    $named->name();
}
foreach (numbers() as $number) {
    spin(20);
}
even(4);
try {
    fail();
} catch (\RuntimeException) {
    spin(20);
}
$fiber = new \Fiber(pause(...));
$fiber->start();
spin(20);
$fiber->resume();
eval('Shop\spin(1);');
require $argv[1];
register_shutdown_function(fn () => spin(1));
leave();
