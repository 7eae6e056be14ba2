<?php
declare(strict_types=1);
require __DIR__ . '/shop.php';

$stock = load_stock(300);
$size = 0;
for ($order = 0; $order < 400; $order++) {
    $size += strlen(render_order($stock, range($order, $order + 19)));
}
echo "$size bytes\n";
