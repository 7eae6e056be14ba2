<?php
function render(int $rows) { for ($i = 0; $i < $rows; $i++) md5("row $i"); }
getenv('/dev/null/benchcli/begin/render');
render((int) file_get_contents(__DIR__ . '/rows'));
getenv('/dev/null/benchcli/end/render');
echo "7 queries\n";
