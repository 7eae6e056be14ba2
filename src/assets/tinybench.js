/*
 * Measures one task of tinybench, or lists them all. Node imports this before the user's script,
 * or before vitest's worker. The last arguments are ours, and the script never sees them:
 *
 *     --benchcli-job=JSON [--benchcli-time=ITERATIONS]
 *
 * The second is for a native run, which makes at least those, and prints their time.
 * Every other task runs once, so that the script finds its results and their effects.
 */

/**
 * @typedef {object} Job
 * @property {string} [name] of the task to measure; without one, they are listed
 * @property {number} [namesakes] the tasks of that name that run before it
 * @property {number} [iterations]
 * @property {string} [importer] the file whose tinybench it is, if not the script
 * @property {number} [output] the descriptor for what benchcli reads
 *
 * @typedef {{fn: Function, hooks: Record<string, Function | undefined>, bench: any}} Parts
 */

const {process} = /** @type {any} */ (globalThis);
const [fs, modules, url, v8, vm] =
    await Promise.all(["fs", "module", "url", "v8", "vm"].map((name) => import(`node:${name}`)));

const TIMER = ["/dev/null/benchcli/timer/start", "/dev/null/benchcli/timer/stop"];
const MOST_WARMING_CALLS = 1 << 15;
const NATIVE_ROUND_MS = 30;
const WAITING_ROUND_MS = 200;

/** @param {string} prefix @returns {string | undefined} */
function takeArgument(prefix) {
    return process.argv.at(-1).startsWith(prefix) ? process.argv.pop().slice(prefix.length) :
                                                    undefined;
}

const nativeIterations = takeArgument("--benchcli-time=");
/** @type {Job} */
const job = JSON.parse(takeArgument("--benchcli-job=") ?? "{}");

/** @param {string} kind @param {unknown} value */
function tell(kind, value) {
    const line = `\nbenchcli-${kind} ${JSON.stringify(value)}\n`;
    if (job.output)
        fs.writeSync(job.output, line);
    else
        process.stdout.write(line);
}

/* Warming up makes the same calls with other paths, so that V8 compiles the code that counts. */
const marks = {
    paths: ["/dev/null/start", "/dev/null/stop"],
    start: () => fs.existsSync(marks.paths[0]),
    stop: () => fs.existsSync(marks.paths[1]),
};

const clock = {
    ms: 0,
    start: () => clock.ms -= Number(process.hrtime.bigint() - origin) / 1e6,
    stop: () => clock.ms += Number(process.hrtime.bigint() - origin) / 1e6,
};
const origin = process.hrtime.bigint();
const timer = nativeIterations === undefined ? marks : clock;

/** @param {object} task @param {Function} fn @param {number} count */
function repeat(task, fn, count) {
    timer.start();
    for (let i = 0; i < count; i++) fn.call(task);
    timer.stop();
}

/** @param {object} task @param {Function} fn @param {number} count */
async function repeatAsync(task, fn, count) {
    timer.start();
    for (let i = 0; i < count; i++) await fn.call(task);
    timer.stop();
}

/**
 * A busy machine can stretch a few calls past the round's time, so CPU time counts first.
 * @returns {() => boolean} whether a native round that starts now has become long enough
 */
function startRound() {
    const [usage, start] = [process.cpuUsage(), process.hrtime.bigint()];
    return () => {
        const {user, system} = process.cpuUsage(usage);
        return user + system > NATIVE_ROUND_MS * 1e3 ||
            process.hrtime.bigint() - start > WAITING_ROUND_MS * 1e6;
    };
}

/** The engine makes this file exist once enough instructions have run since the first try. */
function hasWarmedUp() {
    try {
        fs.readFileSync("/dev/null/benchcli-warm");
        return true;
    } catch {
        return false;
    }
}

/**
 * The value of an expression that needs a flag of V8's, which is then as it was.
 * @param {string} flag @param {string} expression @returns {Function}
 */
function evaluateWith(flag, expression) {
    try {
        return vm.runInNewContext(expression);
    } catch {
        v8.setFlagsFromString(`--${flag}`);
        const value = vm.runInNewContext(expression);
        v8.setFlagsFromString(`--no-${flag}`);
        return value;
    }
}

/**
 * It yields what may have to be awaited.
 * @param {object} task @param {Parts} parts @returns {Generator<unknown>}
 */
function* measure(task, {fn, hooks}) {
    const collect = evaluateWith("expose-gc", "gc");
    collect();
    yield hooks.beforeEach?.call(task, "warmup");
    const first = fn.call(task);
    yield first;
    yield hooks.afterEach?.call(task, "warmup");
    const loop = typeof first?.then === "function" ? repeatAsync : repeat;
    /* So the loop costs the same in every run, and the benchmark is never inlined into it. */
    evaluateWith(
        "allow-natives-syntax", "(function (loop) { %NeverOptimizeFunction(loop); })")(loop);

    /** @param {number} count @param {string} mode */
    function* round(count, mode) {
        const step = hooks.beforeEach || hooks.afterEach ? 1 : count;
        for (let done = 0; done < count; done += step) {
            yield hooks.beforeEach?.call(task, mode);
            yield loop(task, fn, step);
            yield hooks.afterEach?.call(task, mode);
        }
    }

    let count = 1;
    for (let isWarm = timer === marks && hasWarmedUp(); !isWarm; count *= 2) {
        const isLong =
            timer === marks ? () => count === MOST_WARMING_CALLS || hasWarmedUp() : startRound();
        yield* round(count, "warmup");
        isWarm = isLong();
    }
    /* The time of a few calls depends on whether a collection falls among them. */
    count = timer === marks ? Number(job.iterations) : Math.max(Number(nativeIterations), count);
    /* What survives two collections of the young objects is out of their way. */
    collect({type: "minor"});
    collect({type: "minor"});
    Object.assign(marks.paths, TIMER);
    clock.ms = 0;
    yield* round(count, "run");
    tell("done", [count, clock.ms * 1e6 / count]);
}

/**
 * What to say if the process ends now.
 * @type {string | undefined}
 */
let failure;

/** @param {unknown} error @returns {never} */
function fail(error) {
    failure =
        String(error instanceof Error ? error.stack?.replace(/\n.*data:text[^]*/, "") : error);
    if (job.output) tell("failed", failure);
    throw error;
}

/** @param {Generator<unknown>} steps */
async function runAsync(steps) {
    for (const step of steps) await step;
}

/** @param {Generator<unknown>} steps */
function runSync(steps) {
    for (const step of steps)
        if (step instanceof Promise) throw new Error("runSync cannot run an async benchmark");
}

/**
 * Only the measured task may fail.
 * @param {Function} fn @returns {Function}
 */
function ignoringErrors(fn) {
    /** @this {object} */
    function call() {
        try {
            const result = fn.call(this);
            return result instanceof Promise ? result.catch(() => {}) : result;
        } catch {
            return undefined;
        }
    }
    /** @this {object} */
    async function callAsync() {
        return call.call(this);
    }
    return fn.constructor.name === "AsyncFunction" ? callAsync : call;
}

/** New versions keep these private. @type {WeakMap<object, Parts>} */
const added = new WeakMap();
/** @type {Map<string, number>} */
const runCounts = new Map();

/**
 * vitest makes its tasks without `add`.
 * @param {any} task @returns {Parts}
 */
function partsOf(task) {
    if (!added.has(task)) {
        added.set(task, {
            fn: task.fn,
            hooks: task[task.fnOpts ? "fnOpts" : "opts"] = {...task.fnOpts ?? task.opts},
            bench: task.bench
        });
        task.fn = ignoringErrors(task.fn);
    }
    return /** @type {Parts} */ (added.get(task));
}

/**
 * The measurement follows the task's own `beforeAll`, so tinybench calls all other hooks.
 * @param {any} task @param {boolean} isSync
 */
function prepare(task, isSync) {
    const parts = partsOf(task);
    Object.assign(parts.bench.opts ?? parts.bench, {time: 0, iterations: 1});
    const namesakes = runCounts.get(task.name) ?? 0;
    runCounts.set(task.name, namesakes + 1);
    if (job.name === undefined) tell("task", [parts.bench.name ?? "", task.name, namesakes]);
    if (job.name !== task.name || job.namesakes !== namesakes) return;
    const {beforeAll} = parts.hooks;
    function* steps() {
        parts.hooks.beforeAll = beforeAll;
        yield beforeAll?.call(task, "run");
        yield* measure(task, parts);
        failure = undefined;
    }
    failure = "the process ended before the benchmark's iterations were done";
    parts.hooks.beforeAll = () => {
        try {
            return isSync ? runSync(steps()) : runAsync(steps()).catch(fail);
        } catch (error) {
            return fail(error);
        }
    };
}

/** @param {any} tinybench */
function takeOver({Bench, Task}) {
    const {add} = Bench.prototype;
    /** @param {string} name @param {Function} fn @param {Parts["hooks"]} given */
    Bench.prototype.add = function(name, fn, given) {
        const hooks = {...given};
        add.call(this, name, ignoringErrors(fn), hooks);
        added.set(this.getTask(name), {fn, hooks, bench: this});
        return this;
    };
    for (const [run, warmUp] of [["run", "warmup"], ["runSync", "warmupSync"]]) {
        const original = Task.prototype[run];
        Task.prototype[warmUp] = () => {};
        Task.prototype[run] = function() {
            prepare(this, run === "runSync");
            return original.call(this);
        };
    }
}

if (job.output) tell("started", true);
/* The script's own children run as they would. */
process.execArgv =
    process.execArgv.filter((/** @type {string} */ word) => word !== `--import=${import.meta.url}`);
/* benchcli quotes the first line of a listing that fails. */
if (job.name === undefined)
    process.on(
        "uncaughtExceptionMonitor",
        (/** @type {unknown} */ error) => fs.writeSync(2, `${error}\n`));
process.on("exit", () => {
    if (failure === undefined) return;
    fs.writeSync(2, `${failure}\n`);
    process.exitCode = 1;
});

/** @returns {string | undefined} */
function findTinybench() {
    try {
        return modules.createRequire(job.importer ?? fs.realpathSync(process.argv[1]))
            .resolve("tinybench");
    } catch {
        return undefined;  // The script's own import then says what is missing.
    }
}

const entry = findTinybench();
for (const file of entry ? [".js", ".cjs"].map((end) => entry.replace(/\.c?js$/, end)) : [])
    if (fs.existsSync(file)) takeOver(await import(url.pathToFileURL(file).href));
