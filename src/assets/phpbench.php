<?php

/*
 * Runs one subject of a phpbench class. benchcli passes this code to php -r, with:
 *
 *     FILE FOLDER BOOTSTRAP JOB [STEP]
 *
 * FOLDER and BOOTSTRAP may be empty. JOB is JSON from phpbench_list.php. That file is put before
 * this one to list the subjects, and JOB then holds the settings.
 */

namespace Benchcli\Phpbench;

function fail(string $message): void
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

function prepare(string $folder, string $bootstrap): void
{
    gc_disable();
    ob_start();
    if ($folder !== '') {
        chdir($folder);
    }
    // php -r leaves this file out.
    if (ini_get('auto_prepend_file')) {
        require_once ini_get('auto_prepend_file');
    }
    if ($bootstrap !== '') {
        is_file($bootstrap) or fail("$bootstrap is missing; run composer install, or mend runner.bootstrap");
        require_once $bootstrap;
    }
}

/**
 * @param list<string> $providers
 * @return list<array{list<int|string>, array<mixed>}> each combination's keys and parameters
 */
function combine_parameters(string $class, array $providers): array
{
    $sets = [[[], []]];
    $owner = $providers ? new $class() : null;
    foreach ($providers as $provider) {
        $given = (is_callable([$owner, $provider]) ? [$owner, $provider] : $provider)();
        $combined = [];
        foreach ((is_array($given) ? $given : iterator_to_array($given)) ?: ['' => []] as $key => $more) {
            foreach ($sets as [$keys, $parameters]) {
                $combined[] = [[...$keys, $key], array_merge($parameters, $more)];
            }
        }
        $sets = $combined;
    }
    return $sets;
}

/** @param array<string, mixed> $job */
function run_step(array $job, string $step): void
{
    if ($step === 'ParamProviders') {
        $parameters = combine_parameters($job['class'], $job[$step])[$job['set']][1];
        file_put_contents('php://fd/3', serialize(array_map('serialize', $parameters)));
        return;
    }
    foreach ($job[$step] as $method) {
        $job['class']::$method();
    }
}

/**
 * As in phpbench, a step has a process of its own, so what it loads or caches saves the subject
 * no work.
 *
 * @param array<string, mixed> $job
 */
function run_step_apart(array $job, string $step, string $folder): string
{
    if (!isset($job[$step])) {
        return '';
    }
    $words = array_slice(explode("\0", file_get_contents('/proc/self/cmdline')), 1, -1);
    $process = proc_open([PHP_BINARY, ...$words, $step], [3 => ['pipe', 'w']], $pipes, $folder);
    $answer = stream_get_contents($pipes[3]);
    proc_close($process) === 0 or fail("its $step failed");
    return $answer;
}

/**
 * As in phpbench, the loop names the method itself, and passes parameters only if there are any.
 *
 * @param array<string, mixed> $job
 * @param array<mixed> $parameters
 */
function run_subject(array $job, array $parameters): void
{
    $call = "\$benchmark->{$job['method']}(" . ($parameters ? '$parameters' : '') . ');';
    $loop = eval("return static function (\$benchmark, \$parameters, \$count, \$start, \$stop) {
        \\getenv(\$start, true);
        for (\$i = 0; \$i < \$count; \$i++) { $call }
        \\getenv(\$stop, true);
    };");
    $benchmark = new $job['class']();
    foreach ($job['BeforeMethods'] ?? [] as $method) {
        $benchmark->$method($parameters);
    }
    $has_ended = false;
    register_shutdown_function(static function () use (&$has_ended): void {
        if (!$has_ended && !((error_get_last()['type'] ?? 0) & (E_ERROR | E_COMPILE_ERROR))) {
            fail('the subject ended PHP before its revolutions were done');
        }
    });
    $loop($benchmark, $parameters, $job['Warmup'] ?? 0, 'NONE', 'NONE');
    $timer = '/dev/null/benchcli/timer';
    $loop($benchmark, $parameters, $job['Revs'], "$timer/start", "$timer/stop");
    $has_ended = true;
    foreach ($job['AfterMethods'] ?? [] as $method) {
        $benchmark->$method($parameters);
    }
}

/**
 * Pauses for its caller to load the file, whose variables must be global.
 *
 * @return \Generator<string>
 */
function main(string $file, string $folder, string $bootstrap, string $json, ?string $step = null): \Generator
{
    $job = json_decode($json, true, 64, JSON_THROW_ON_ERROR);
    $first_folder = getcwd();
    $is_subject = isset($job['method']) && $step === null;
    if ($is_subject) {
        $packed = run_step_apart($job, 'ParamProviders', $first_folder);
        run_step_apart($job, 'BeforeClassMethods', $first_folder);
    }
    prepare($folder, $bootstrap);
    yield $file;
    if ($is_subject) {
        run_subject($job, isset($job['set']) ? array_map('unserialize', unserialize($packed)) : []);
        run_step_apart($job, 'AfterClassMethods', $first_folder);
    } elseif ($step !== null) {
        run_step($job, $step);
    } else {
        list_file($file, $job);
    }
}

foreach (main(...array_slice($argv, 1)) as $benchcli_file) {
    require_once $benchcli_file;
}
