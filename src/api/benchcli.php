<?php

/*
 * Phases and counters for benchcli. Outside benchcli they do nothing.
 *
 *     $tree = Benchcli\phase('parse', fn () => parse($text));
 *     Benchcli\count('parser.nodes', $tree->size);
 *
 * A mark is made with getenv, because open_basedir would stop a file check. Without its second
 * argument, php-cgi would look twice.
 */

declare(strict_types=1);

namespace Benchcli;

function begin(string $name): void
{
    \getenv('/dev/null/benchcli/begin/' . $name, true);
}

function end(string $name): void
{
    \getenv('/dev/null/benchcli/end/' . $name, true);
}

function count(string $name, int $amount = 1): void
{
    \getenv('/dev/null/benchcli/count/' . $name . '=' . $amount, true);
}

/** Runs $work as a phase, which ends even if it throws, and returns its result. */
function phase(string $name, callable $work): mixed
{
    begin($name);
    try {
        return $work();
    } finally {
        end($name);
    }
}
