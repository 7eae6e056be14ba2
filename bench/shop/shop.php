<?php
// A small library to make slower, for scripts/quickstart and the README's pictures.
declare(strict_types=1);

class Stock
{
    private array $prices = [];

    public function add(int $id, int $cents): void
    {
        $this->prices[$id] = $cents;
    }

    public function has(int $id): bool
    {
        return isset($this->prices[$id]);
    }

    public function price(int $id): int
    {
        return $this->prices[$id];
    }
}

function load_stock(int $count): Stock
{
    $stock = new Stock();
    for ($id = 1; $id <= $count; $id++) {
        $stock->add($id, crc32("product $id") % 9900);
    }
    return $stock;
}

function format_price(int $cents): string
{
    return number_format($cents / 100, 2);
}

function render_line(Stock $stock, int $id): string
{
    return '<li>' . htmlspecialchars("Product <$id>: " . format_price($stock->price($id)));
}

function render_order(Stock $stock, array $ids): string
{
    $html = '';
    foreach ($ids as $id) {
        $html .= $stock->has($id) ? render_line($stock, $id) : '<li>sold out';
    }
    return $html;
}
