<?php

/*
 * Lists or runs the subjects of a phpbench class. benchcli passes this code to php -r, with:
 *
 *     FILE ITERATIONS                          to list them; 0 iterations keeps their own
 *     FILE CLASS METHOD SET-INDEX REVOLUTIONS  to run one
 */

namespace Benchcli\Phpbench;

/** @return array<string, mixed> the nearest settings, with an absolute path for the bootstrap */
function find_settings(string $file): array
{
    $settings = null;
    for ($folder = dirname($file); $folder !== dirname($folder); $folder = dirname($folder)) {
        foreach (["$folder/phpbench.json", "$folder/phpbench.json.dist"] as $path) {
            if ($settings === null && is_file($path)) {
                $settings = json_decode(file_get_contents($path), true, 64, JSON_THROW_ON_ERROR);
                $own = $settings['runner.bootstrap'] ?? $settings['bootstrap'] ?? null;
                if ($own !== null) {
                    return ['runner.bootstrap' => $own[0] === '/' ? $own : "$folder/$own"] + $settings;
                }
            }
        }
        if (is_file("$folder/vendor/autoload.php")) {
            return ['runner.bootstrap' => "$folder/vendor/autoload.php"] + ($settings ?? []);
        }
    }
    return $settings ?? [];
}

function read_constant(\ReflectionClass|\ReflectionMethod $owner, string $class, string $name): int
{
    $home = $owner instanceof \ReflectionMethod ? $owner->getDeclaringClass() : $owner;
    $near = in_array($class, ['self', 'static'], true) ? $home->name : "{$home->getNamespaceName()}\\$class";
    return (new \ReflectionClassConstant(class_exists($near) ? $near : $class, $name))->getValue();
}

/** @return list<array{string, list<int|string>, bool}> each name, its values, and whether it extends */
function read_metadata(\ReflectionClass|\ReflectionMethod $owner): array
{
    $found = [];
    $annotation = '/(?<![\w@])@(?:\w+\\\\)*([A-Z]\w+)(?:\s*\(((?:"[^"]*"|[^)])*)\))?/';
    preg_match_all($annotation, (string) $owner->getDocComment(), $annotations, PREG_SET_ORDER);
    foreach ($annotations as $match) {
        $text = preg_replace('/\bextend\s*=\s*true/i', '', $match[2] ?? '', -1, $extends);
        preg_match_all('/"([^"]*)"|([\w\\\\]+)::(\w+)|\d+/', $text, $values, PREG_SET_ORDER);
        $is_used = in_array($match[1], ['Revs', 'Warmup'], true);
        $values = array_map(fn (array $value): int|string => $is_used && isset($value[3])
            ? read_constant($owner, $value[2], $value[3])
            : $value[1] ?? (int) $value[0], $values);
        $found[] = [$match[1], $values, $extends > 0];
    }
    foreach ($owner->getAttributes() as $attribute) {
        if (str_starts_with($attribute->getName(), 'PhpBench\\Attributes\\')) {
            $values = array_values($attribute->getArguments());
            $name = substr($attribute->getName(), strlen('PhpBench\\Attributes\\'));
            $found[] = [$name, (array) ($values[0] ?? []), false];
        }
    }
    return $found;
}

/** @return array<string, list<int|string>> a method's own replace its class's, and those a parent's */
function describe(\ReflectionClass $class, \ReflectionMethod $method): array
{
    $classes = [];
    for (; $class; $class = $class->getParentClass()) {
        array_unshift($classes, $class);
    }
    $metadata = [];
    foreach ([...$classes, $method] as $owner) {
        foreach (read_metadata($owner) as [$name, $values, $extends]) {
            $metadata[$name] = [...($extends ? $metadata[$name] ?? [] : []), ...array_values($values)];
        }
    }
    return $metadata;
}

/**
 * @param list<string> $providers
 * @return list<array{list<int|string>, array<mixed>}> each combination's keys and parameters
 */
function combine_parameters(\ReflectionClass $class, array $providers): array
{
    $sets = [[[], []]];
    $owner = $providers ? $class->newInstance() : null;
    foreach ($providers as $provider) {
        $given = (is_callable([$owner, $provider]) ? [$owner, $provider] : $provider)();
        $combined = [];
        foreach (is_array($given) ? $given : iterator_to_array($given) as $key => $more) {
            foreach ($sets as [$keys, $parameters]) {
                $combined[] = [[...$keys, $key], array_merge($parameters, $more)];
            }
        }
        $sets = $combined;
    }
    return $sets;
}

/** @param array<string, mixed> $settings */
function list_subjects(\ReflectionClass $class, array $settings, int $iterations): void
{
    $pattern = '{' . ($settings['runner.subject_pattern'] ?? '^bench') . '}';
    foreach ($class->getMethods(\ReflectionMethod::IS_PUBLIC) as $method) {
        $metadata = describe($class, $method);
        $is_subject = preg_match($pattern, $method->name) || isset($metadata['Subject']);
        if (!$is_subject || isset($metadata['Skip'])) {
            continue;
        }
        $counts = $iterations ? [$iterations] : $metadata['Revs'] ?? $settings['runner.revs'] ?? 1;
        $counts = array_unique((array) $counts) ?: throw new \ValueError("$method->name has no number in Revs");
        foreach (combine_parameters($class, $metadata['ParamProviders'] ?? []) as $index => [$keys]) {
            foreach ($counts as $count) {
                $variant = implode(',', count($counts) > 1 ? [...$keys, "revs=$count"] : $keys);
                $name = "::$method->name" . ($variant === '' ? '' : " ($variant)");
                $names = [$class->getShortName() . $name, $class->name . $name];
                $fields = [...$names, (int) $count, $class->name, $method->name, "$index"];
                echo "\nbenchcli-case ", json_encode($fields, JSON_INVALID_UTF8_SUBSTITUTE), "\n";
            }
        }
    }
}

/** As in phpbench, the loop names the method itself, and passes parameters only if there are any. */
function run_subject(\ReflectionClass $class, string $name, int $index, int $revolutions): void
{
    $metadata = describe($class, $class->getMethod($name));
    $parameters = combine_parameters($class, $metadata['ParamProviders'] ?? [])[$index][1];
    $call = "\$benchmark->$name(" . ($parameters ? '$parameters' : '') . ');';
    $loop = eval("return static function (\$benchmark, \$parameters, \$count, \$start, \$stop) {
        \\getenv(\$start, true);
        for (\$i = 0; \$i < \$count; \$i++) { $call }
        \\getenv(\$stop, true);
    };");
    foreach ($metadata['BeforeClassMethods'] ?? [] as $method) {
        $class->name::$method();
    }
    $benchmark = $class->newInstance();
    foreach ($metadata['BeforeMethods'] ?? [] as $method) {
        $benchmark->$method($parameters);
    }
    $has_ended = false;
    register_shutdown_function(static function () use (&$has_ended): void {
        if (!$has_ended && !((error_get_last()['type'] ?? 0) & (E_ERROR | E_COMPILE_ERROR))) {
            fwrite(STDERR, "the subject ended PHP before its revolutions were done\n");
            exit(1);
        }
    });
    $loop($benchmark, $parameters, $metadata['Warmup'][0] ?? 0, 'NONE', 'NONE');
    $timer = '/dev/null/benchcli/timer';
    $loop($benchmark, $parameters, $revolutions, "$timer/start", "$timer/stop");
    $has_ended = true;
    foreach ($metadata['AfterMethods'] ?? [] as $method) {
        $benchmark->$method($parameters);
    }
    foreach ($metadata['AfterClassMethods'] ?? [] as $method) {
        $class->name::$method();
    }
}

function load(string $path): void
{
    if (!is_file($path)) {
        fwrite(STDERR, "$path is missing; run composer install, or mend runner.bootstrap\n");
        exit(1);
    }
    require_once $path;
}

/** @param list<string> $words */
function main(string $file, array $words): void
{
    gc_disable();
    ob_start();
    $settings = find_settings($file);
    foreach (array_filter($settings['runner.php_config'] ?? [], 'is_scalar') as $name => $value) {
        ini_set($name, (string) $value);
    }
    if (isset($settings['runner.bootstrap'])) {
        load($settings['runner.bootstrap']);
    }
    load($file);
    if (count($words) > 1) {
        run_subject(new \ReflectionClass($words[0]), $words[1], (int) $words[2], (int) $words[3]);
        return;
    }
    foreach (get_declared_classes() as $name) {
        $class = new \ReflectionClass($name);
        if ($class->getFileName() === realpath($file) && $class->isInstantiable() && !$class->isAnonymous()) {
            list_subjects($class, $settings, (int) $words[0]);
        }
    }
}

main($argv[1], array_slice($argv, 2));
