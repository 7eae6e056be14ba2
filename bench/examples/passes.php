<?php

// A toy calculator that marks each pass as a phase. Try: benchcli run --phases passes.php

declare(strict_types=1);

require __DIR__ . '/../../src/api/benchcli.php';

function generate(int $depth): string
{
    if ($depth === 0) {
        return mt_rand(0, 9) === 0 ? 'x' : (string) mt_rand(1, 99);
    }
    return '(' . generate($depth - 1) . (mt_rand(0, 1) ? ' + ' : ' - ') . generate($depth - 1) . ')';
}

/** @param list<string> $tokens */
function parse(array $tokens, int &$position): array|int|string
{
    $token = $tokens[$position++];
    if ($token !== '(') {
        return $token === 'x' ? $token : (int) $token;
    }
    $node = [parse($tokens, $position), $tokens[$position++], parse($tokens, $position)];
    $position++;
    return $node;
}

/** Folds one level of constants, so it takes several rounds. */
function fold(array|int|string $node, int &$changes): array|int|string
{
    if (!is_array($node)) {
        return $node;
    }
    [$left, $operator, $right] = $node;
    if (!is_int($left) || !is_int($right)) {
        return [fold($left, $changes), $operator, fold($right, $changes)];
    }
    $changes++;
    return $operator === '+' ? $left + $right : $left - $right;
}

mt_srand(1);
$text = Benchcli\phase('generate', fn (): string => generate(13));

Benchcli\begin('parse');
Benchcli\begin('lex');
Benchcli\count('lexer.tokens', preg_match_all('/\d+|\S/', $text, $tokens));
Benchcli\end('lex');
$position = 0;
$tree = parse($tokens[0], $position);
Benchcli\end('parse');

do {
    Benchcli\begin('fold');
    $changes = 0;
    $tree = fold($tree, $changes);
    Benchcli\count('fold.changes', $changes);
    Benchcli\end('fold');
} while ($changes > 0);

echo md5(json_encode($tree)), "\n";
