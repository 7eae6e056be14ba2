<?php

/*
 * Lists the subjects of a phpbench class, each with a job for phpbench.php. Metadata is a map from
 * names such as Revs to lists of values. phpbench has one set of rules for annotations and another
 * for attributes, and joins their lists.
 */

namespace Benchcli\Phpbench;

const LISTS = ['BeforeMethods', 'AfterMethods', 'ParamProviders'];
const CLASS_LISTS = ['BeforeClassMethods', 'AfterClassMethods'];
const NAMES = [...LISTS, ...CLASS_LISTS, 'Revs', 'Warmup', 'Executor', 'Skip', 'Subject'];

function read_constant(\ReflectionClass|\ReflectionMethod $owner, string $class, string $name): mixed
{
    $home = $owner instanceof \ReflectionMethod ? $owner->getDeclaringClass() : $owner;
    $near = in_array($class, ['self', 'static'], true) ? $home->name : "{$home->getNamespaceName()}\\$class";
    return (new \ReflectionClassConstant(class_exists($near) ? $near : $class, $name))->getValue();
}

/** @return array<string, string> each of NAMES, by what the owner's file may call it in lower case */
function find_spellings(\ReflectionClass|\ReflectionMethod $owner): array
{
    $alias = '/\bPhpBench\\\\[\w\\\\]*\\\\Annotations\\\\(' . implode('|', NAMES) . ')\s+as\s+(\w+)/';
    preg_match_all($alias, file_get_contents($owner->getFileName()), $aliases);
    return array_change_key_case(array_combine([...NAMES, ...$aliases[2]], [...NAMES, ...$aliases[1]]));
}

/** @return list<array{string, list<mixed>, bool}> each name, its values, and whether they add to earlier ones */
function read_annotations(\ReflectionClass|\ReflectionMethod $owner): array
{
    $found = [];
    $annotation = '/(?<![^\s*])@(?:\\\\?\w+\\\\)*(\w++)(?!-)(?:\s*\(((?:"[^"]*"|[^)])*)\))?/';
    preg_match_all($annotation, (string) $owner->getDocComment(), $annotations, PREG_SET_ORDER);
    $spellings = $annotations ? find_spellings($owner) : [];
    foreach ($annotations as $match) {
        if ($name = $spellings[strtolower($match[1])] ?? null) {
            $text = preg_replace('/\bextend\s*=\s*true/i', '', $match[2] ?? '', -1, $extends);
            preg_match_all('/"([^"]*)"|([\w\\\\]+)::(\w+)|\b\d+/', $text, $values, PREG_SET_ORDER);
            $lists = array_map(fn (array $value): array => isset($value[3])
                ? (array) read_constant($owner, $value[2], $value[3])
                : [$value[1] ?? $value[0]], $values);
            $found[] = [$name, array_merge(...$lists), $extends > 0 && in_array($name, LISTS, true)];
        }
    }
    return $found;
}

/** @return list<array{string, list<mixed>, bool}> as read_annotations */
function read_attributes(\ReflectionClass|\ReflectionMethod $owner): array
{
    $found = [];
    foreach ($owner->getAttributes() as $attribute) {
        $name = str_replace('PhpBench\\Attributes\\', '', $attribute->getName(), $is_ours);
        if ($is_ours && in_array($name, NAMES, true)) {
            $values = (array) (array_values($attribute->getArguments())[0] ?? []);
            $found[] = [$name, array_values($values), in_array($name, LISTS, true)];
        }
    }
    return $found;
}

/**
 * @param array<string, list<mixed>> $metadata
 * @param list<array{string, list<mixed>, bool}> $entries
 * @return array<string, list<mixed>>
 */
function apply(array $metadata, array $entries): array
{
    foreach ($entries as [$name, $values, $adds]) {
        $metadata[$name] = [...($adds ? $metadata[$name] ?? [] : []), ...$values];
    }
    return $metadata;
}

/**
 * Annotations apply from the first ancestor down, to each version of the method. Attributes apply
 * from the class up, to its last version. A method's own come last in both.
 *
 * @param list<\ReflectionClass> $classes the class, and then its ancestors
 * @param array<string, mixed> $settings
 * @return ?array<string, list<mixed>> null if the method is no subject
 */
function describe(array $classes, string $method, array $settings): ?array
{
    $has_prefix = preg_match('{' . ($settings['subject_pattern'] ?? '^bench') . '}', $method);
    $metadata = [];
    $is_subject = false;
    foreach (['annotations' => array_reverse($classes), 'attributes' => $classes] as $kind => $owners) {
        if (!($settings[$kind] ?? true)) {
            continue;
        }
        $read = __NAMESPACE__ . "\\read_$kind";
        $of_classes = array_merge(...array_map($read, $owners));
        $merged = [];
        foreach ($owners as $owner) {
            $own = $owner->hasMethod($method) ? $read($owner->getMethod($method)) : null;
            if ($own !== null && ($has_prefix || in_array('Subject', array_column($own, 0), true))) {
                $is_subject = true;
                $merged = apply($merged, [...$of_classes, ...$own]);
                if ($kind === 'attributes') {
                    break;
                }
            }
        }
        $class_lists = array_intersect_key(apply([], $of_classes), array_flip(CLASS_LISTS));
        $metadata = array_merge_recursive($metadata, $class_lists + $merged);
    }
    return $is_subject ? $metadata : null;
}

/**
 * @param array<string, list<mixed>> $metadata
 * @param array<string, mixed> $settings
 * @return list<array{list<string>, int, int}> each variant's part of the name, revolutions and warm-up
 */
function combine_counts(array $metadata, array $settings): array
{
    $numbers = fn (mixed $values): array => array_unique(array_map('intval', (array) $values));
    $all_revs = $numbers($settings['iterations'] ?: $metadata['Revs'] ?? $settings['revs'] ?? 1);
    $warmups = $numbers($metadata['Warmup'] ?? 0);
    $warmups = $warmups === [0] ? $numbers($settings['warmup'] ?? 0) : $warmups;
    $variants = [];
    foreach ($all_revs as $revs) {
        foreach ($warmups as $warmup) {
            $keys = [count($all_revs) > 1 ? "revs=$revs" : '', count($warmups) > 1 ? "warmup=$warmup" : ''];
            $variants[] = [array_filter($keys), $revs, $warmup];
        }
    }
    return $variants;
}

/**
 * @param array<string, list<mixed>> $metadata
 * @param array<string, mixed> $settings
 */
function list_subject(\ReflectionClass $class, string $method, array $metadata, array $settings): void
{
    $counts = combine_counts($metadata, $settings) ?: fail("$method has no number in Revs or Warmup");
    $lists = array_filter(array_intersect_key($metadata, array_flip([...LISTS, ...CLASS_LISTS])));
    $executors = $metadata['Executor'] ?? [$settings['executor'] ?? 'remote'];
    $executor = array_diff($executors, isset($settings['executors']['remote']) ? [] : ['remote']);
    foreach (combine_parameters($class->name, $lists['ParamProviders'] ?? []) as $index => [$keys]) {
        foreach ($counts as [$count_keys, $revs, $warmup]) {
            $variant = implode(',', [...$keys, ...$count_keys]);
            $name = "::$method" . ($variant === '' ? '' : " ($variant)");
            $job = ['class' => $class->name, 'method' => $method, 'Revs' => $revs] + $lists
                + ($warmup ? ['Warmup' => $warmup] : []) + ($keys ? ['set' => $index] : []);
            $fields = [$class->getShortName() . $name, $class->name . $name, $revs, json_encode($job)];
            $fields[] = (string) reset($executor);
            echo "\nbenchcli-case ", json_encode($fields, JSON_INVALID_UTF8_SUBSTITUTE), "\n";
        }
    }
}

/** @param array<string, mixed> $settings */
function list_file(string $file, array $settings): void
{
    foreach (get_declared_classes() as $name) {
        $class = new \ReflectionClass($name);
        if ($class->getFileName() !== realpath($file) || !$class->isInstantiable() || $class->isAnonymous()) {
            continue;
        }
        $classes = [$class];
        while ($parent = end($classes)->getParentClass()) {
            $classes[] = $parent;
        }
        foreach ($class->getMethods(\ReflectionMethod::IS_PUBLIC) as $method) {
            $metadata = describe($classes, $method->name, $settings);
            if ($metadata !== null && !isset($metadata['Skip'])) {
                list_subject($class, $method->name, $metadata, $settings);
            }
        }
    }
}
