<?php
// Works on one short string: many instructions, few misses of any kind.
declare(strict_types=1);

$digest = '';
for ($i = 0; $i < 30000; $i++) {
    $digest = md5(strrev($digest));
}
echo $digest, "\n";
