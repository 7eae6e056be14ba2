<?php

/*
 * Lists the tests of PHPUnit, or runs one. benchcli passes this code to php -r, with:
 *
 *     (TEST-FILE | PHPUNIT) [ARGUMENT]... JOB
 *
 * JOB is JSON. It has the iterations, and to run a test also its path and two patterns: for its
 * name, and for those of the tests that it needs.
 */

namespace Benchcli\Phpunit;

use PHPUnit\Framework\Assert;
use PHPUnit\Framework\TestCase;

const START = '/dev/null/benchcli/timer/start';
const STOP = '/dev/null/benchcli/timer/stop';
const EXIT_ERROR = 2;

final class State
{
    /** @var array<string, mixed> */
    public static array $job;
    /** @var array<string, array{class: string, method: string, needs: list<string>, outcome: string}> */
    public static array $tests = [];
    public static ?TestCase $running = null;
    public static bool $is_repeating = false;
    public static bool $is_loading = false;
}

function fail(string $message): void
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

function name_of(TestCase $test): string
{
    return get_class($test) . '::' . (is_version_9() ? $test->getName() : $test->nameWithDataSet());
}

function is_version_9(): bool
{
    return !class_exists('PHPUnit\TextUI\Application');
}

function outcome_of(TestCase $test): string
{
    if (is_version_9()) {
        return [1 => 'skipped', 'skipped', 'failed', 'failed'][$test->getStatus()] ?? 'passed';
    }
    $status = $test->status();
    if ($status->isSkipped() || $status->isIncomplete()) {
        return 'skipped';
    }
    return $status->isFailure() || $status->isError() ? 'failed' : 'passed';
}

function is_wanted(string $name): bool
{
    return isset(State::$job['name']) && preg_match('/^' . State::$job['name'] . '\z/', $name);
}

/** Ends the test before this one. PHPUnit 9 reports its own errors as tests. */
function note_test(?TestCase $next): void
{
    $test = State::$running;
    State::$running = $next;
    if ($test === null || dirname(strtr(get_class($test), '\\', '/')) === 'PHPUnit/Framework') {
        return;
    }
    State::$tests[name_of($test)] = [
        'class' => get_class($test),
        'method' => is_version_9() ? $test->getName(false) : $test->name(),
        'needs' => array_map(static fn ($need) => $need->getTarget(), $test->requires()),
        'outcome' => outcome_of($test),
    ];
}

/** Each iteration has its own setUp and tearDown. */
function repeat_test(TestCase $test, string $runner): void
{
    if (State::$is_repeating || !is_wanted(name_of($test))) {
        return;
    }
    State::$is_repeating = true;
    for ($i = 1; $i < State::$job['iterations']; $i++) {
        (clone $test)->$runner();
    }
}

/** Compiling classes would be most of a small test, and would grow with code that it never calls. */
function load_untimed(string $class): void
{
    if (State::$is_loading) {
        return;
    }
    \getenv(STOP, true);
    State::$is_loading = true;
    try {
        spl_autoload_call($class);
    } finally {
        State::$is_loading = false;
        \getenv(START, true);
    }
}

/** @return mixed */
function call_test(TestCase $test, \Closure $method)
{
    if (!is_wanted(name_of($test))) {
        return $method();
    }
    spl_autoload_register(__NAMESPACE__ . '\load_untimed', true, true);
    gc_collect_cycles();
    \getenv(START, true);
    try {
        return $method();
    } finally {
        \getenv(STOP, true);
        spl_autoload_unregister(__NAMESPACE__ . '\load_untimed');
    }
}

/** PHPUnit has no hook between setUp and a test, so its TestCase is loaded with our calls in it. */
function load_test_case(): void
{
    $folder = dirname((new \ReflectionClass(Assert::class))->getFileName());
    $own = '\\\\Benchcli\\\\Phpunit\\\\';
    $changes = [
        '/function run\([^{]*\{/' => "$0 {$own}note_test(\$this);",
        '/function (runBare|runLifecycle)\([^{]*\{/' => "$0 {$own}repeat_test(\$this, '$1');",
        '/(\$this->\{\$(?:this->)?\w*[nN]ame\}\(\.\.\..*\));/' => "{$own}call_test(\$this, fn () => $1);",
    ];
    if (isset(State::$job['name'])) {
        // It has a process of its own already.
        $changes['/function (?:shouldRun|run|runsTest)InSeparateProcess\([^{]*\{/'] = '$0 return false;';
    }
    $code = strtr(file_get_contents("$folder/TestCase.php"), ['__DIR__' => var_export($folder, true)]);
    foreach ($changes as $pattern => $replacement) {
        $code = preg_replace($pattern, $replacement, $code, -1, $count);
        $count > 0 or fail('benchcli knows only PHPUnit 9.3 to 13');
    }
    if (class_exists(TestCase::class, false)) {
        fail("the autoloader loads PHPUnit's TestCase too early; load it from the bootstrap file");
    }
    eval(substr($code, strlen('<?php')));
}

/** @param list<string> $names */
function find_above(string $path, array $names): ?string
{
    for ($folder = dirname($path); ; $folder = dirname($folder)) {
        foreach ($names as $name) {
            if (is_file("$folder/$name")) {
                return "$folder/$name";
            }
        }
        if ($folder === dirname($folder)) {
            return null;
        }
    }
}

/** Composer's, or else the system's. */
function load_phpunit(string $file): void
{
    $loader = find_above($file, ['vendor/autoload.php']);
    if ($loader !== null) {
        require_once $loader;
    }
    if (!class_exists(Assert::class)) {
        $loader = stream_resolve_include_path('PHPUnit/Autoload.php') or
            fail('PHPUnit is neither in vendor nor in the include path; run composer install');
        require_once $loader;
    }
    define('PHPUNIT_COMPOSER_INSTALL', $loader);
    load_test_case();
}

/**
 * For one test, these leave out the user's paths and filters, and all that writes a report.
 *
 * @param list<string> $arguments
 * @return list<string>
 */
function keep_options(array $arguments): array
{
    $with_value = '-[cd]|--(?:configuration|bootstrap|include-path|prepend|extensions?|(?:exclude-)?group)';
    $kept = [];
    foreach ($arguments as $place => $word) {
        if (preg_match("/^(?:$with_value)\\z/", $word)) {
            array_push($kept, $word, $arguments[$place + 1] ?? '');
        } elseif (preg_match("/^(?:$with_value|--(?:no-|(?:do-not-)?fail-on-|strict-|\\w+-backup))/", $word)) {
            $kept[] = $word;
        }
    }
    return $kept;
}

/**
 * @param list<string> $given
 * @return list<string>
 */
function make_arguments(string $file, array $given): array
{
    $job = State::$job;
    $is_test_file = basename($file) !== 'phpunit';
    $words = isset($job['name']) ? keep_options($given) : $given;
    $settings = find_above($file, ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist']);
    if ($is_test_file && $settings !== null && !preg_grep('/^-c|^--(?:no-)?configuration/', $given)) {
        array_push($words, '--configuration', $settings);
    }
    $own = ['--no-coverage', '--no-logging', '--do-not-cache-result', '--order-by=default'];
    array_push($words, ...array_diff($own, $words));
    if (!is_version_9()) {
        array_push($words, '--cache-directory', sys_get_temp_dir());
    }
    if (isset($job['name'])) {
        return [...$words, '--filter', "/^(?:{$job['name']}{$job['needs']})\\z/s", $job['path']];
    }
    return $is_test_file ? [...$words, $file] : $words;
}

function quote(string $name): string
{
    $spell = static fn (array $match) => sprintf('\x%02x', ord($match[0]));
    return preg_replace_callback('/[^ -~]/', $spell, preg_quote($name, '/'));
}

/**
 * @param list<string> $needs
 * @param array<string, string> $found from each method that is needed to its class
 */
function add_needs(array $needs, array &$found): void
{
    foreach ($needs ? State::$tests : [] as $test) {
        $method = "{$test['class']}::{$test['method']}";
        if (!isset($found[$method]) && array_intersect([$method, "{$test['class']}::class"], $needs)) {
            $found[$method] = $test['class'];
            add_needs($test['needs'], $found);
        }
    }
}

/** @param list<string> $classes */
function find_common_path(array $classes): string
{
    foreach ($classes as $class) {
        $file = (new \ReflectionClass($class))->getFileName();
        $path ??= $file;
        while ($path !== '/' && strpos("$file/", "$path/") !== 0) {
            $path = dirname($path);
        }
    }
    return $path;
}

function print_cases(): void
{
    foreach (State::$tests as $name => $test) {
        if ($test['outcome'] === 'skipped') {
            continue;
        }
        $needs = [];
        add_needs($test['needs'], $needs);
        $patterns = array_map(static fn ($need) => '|' . quote($need) . '(?: with .*)?', array_keys($needs));
        $job = State::$job + [
            'name' => quote($name),
            'needs' => implode($patterns),
            'path' => find_common_path([$test['class'], ...array_values($needs)]),
        ];
        $long_name = preg_replace('/ with data set (?|(#\d+)|"(.*)")\z/s', ' ($1)', $name);
        $short_name = preg_replace('/^[^:]*\\\\/', '', $long_name);
        $case = [$short_name, $long_name, $job['iterations'], json_encode($job, JSON_UNESCAPED_SLASHES)];
        fwrite(STDOUT, "\nbenchcli-case " . str_replace('\u0000', ' ', json_encode($case, JSON_INVALID_UTF8_SUBSTITUTE)) . "\n");
    }
}

function main(string $file, string ...$arguments): int
{
    State::$job = json_decode(array_pop($arguments), true, 64, JSON_THROW_ON_ERROR);
    ini_get('date.timezone') or ini_set('date.timezone', 'UTC');
    load_phpunit($file);
    $words = $GLOBALS['argv'] = $_SERVER['argv'] = ['phpunit', ...make_arguments($file, $arguments)];
    $GLOBALS['argc'] = $_SERVER['argc'] = count($words);
    $process = getmypid();
    register_shutdown_function(static function () use ($process): void {
        if (State::$running !== null && getmypid() === $process) {
            fail(name_of(State::$running) . ' ended PHP');
        }
    });
    $status = is_version_9()
        ? \PHPUnit\TextUI\Command::main(false)
        : (new \PHPUnit\TextUI\Application())->run($words);
    note_test(null);
    $outcomes = array_map(static fn (array $test) => $test['outcome'], State::$tests);
    if (isset(State::$job['name'])) {
        $own = array_filter($outcomes, __NAMESPACE__ . '\is_wanted', ARRAY_FILTER_USE_KEY);
        if ($status === 0 && current($own) !== 'passed') {
            fail('the test was ' . (current($own) ?: 'not found') . ' when it ran alone');
        }
        return $status;
    }
    if ($status === EXIT_ERROR && !in_array('failed', $outcomes, true)) {
        fail('PHPUnit has an error outside its tests, as in a data provider; run it to see that');
    }
    print_cases();
    return 0;
}

exit(main(...array_slice($argv, 1)));
