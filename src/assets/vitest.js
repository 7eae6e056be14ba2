/*
 * Runs one file of benchmarks with the project's own vitest. Node imports this in place of that
 * file, with the arguments of tinybench.js. That script is this URL's fragment, and goes into
 * vitest's worker, where it does the listing and measuring.
 */

const {process} = /** @type {any} */ (globalThis);
const [{default: children}, modules, url] =
    await Promise.all(["child_process", "module", "url"].map((name) => import(`node:${name}`)));

const JOB = "--benchcli-job=";
const WORKER_OUTPUT = 4;

const file = process.argv[1];
const jobIndex = process.argv.findLastIndex((/** @type {string} */ word) => word.startsWith(JOB));
const [jobArgument, ...timeArguments] = process.argv.splice(jobIndex);
const job = JSON.parse(jobArgument.slice(JOB.length));

/** @param {string} message @returns {Promise<any>} */
async function fail(message) {
    await new Promise((resolve) => process.stderr.write(`${message}\n`, resolve));
    return process.exit(1);
}

/** @returns {string} */
function findVitest() {
    try {
        return modules.createRequire(file).resolve("vitest/package.json");
    } catch {
        return "";
    }
}

const importer = findVitest() || await fail("vitest is not installed there; run npm install");
const manifest = modules.createRequire(importer)(importer);
const hasBenchmarkMode = parseInt(manifest.version, 10) < 5;
let output = "";

/* A worker gets Node's options too. Its counts would be lost if vitest killed it as it starts, or
 * with SIGKILL. */
function takeOverWorkers() {
    const {fork} = children;
    const nodeOptions =
        process.execArgv.filter((/** @type {string} */ word) => !word.endsWith(import.meta.url));
    /** @param {string} script @param {unknown} words @param {any} options */
    children.fork = (script, words, options) => {
        if (!/\/(vitest\/dist\/workers\/forks|tinypool\/dist\/.*process)\.js$/.test(script))
            return fork(script, words, options);
        const workerJob = JSON.stringify({...job, importer, output: WORKER_OUTPUT});
        const worker = fork(script, [JOB + workerJob, ...timeArguments], {
            ...options,
            execArgv: [
                ...nodeOptions, ...options.execArgv ?? [],
                `--import=data:text/javascript;base64,${import.meta.url.split("#")[1]}`
            ],
            stdio: [
                ...Array(3).fill(options.stdio ?? (options.silent ? "pipe" : "inherit")), "ipc",
                "pipe"
            ],
        });
        worker.stdio[WORKER_OUTPUT]
            .on("data", (/** @type {unknown} */ text) => output += text)
            .setEncoding("utf8");
        const kill = worker.kill.bind(worker);
        const started = new Promise((resolve) => worker.stdio[WORKER_OUTPUT].once("data", resolve));
        worker.kill = () => Boolean(started.then(() => kill()));
        endings.push(new Promise((resolve) => worker.on("close", resolve)));
        return worker;
    };
    modules.syncBuiltinESMExports();
}

/** @type {Promise<unknown>[]} */
const endings = [];

/** No report, baseline or cache is written. @returns {Promise<any>} */
async function runVitest() {
    const entry = manifest.exports["./node"];
    const {createVitest, parseCLI} =
        await import(new URL(entry.default ?? entry.import, url.pathToFileURL(importer)).href);
    Object.assign(process.env, {TEST: "true", VITEST: "true"});
    process.env.NODE_ENV ??= "test";
    const options = {
        ...parseCLI(["vitest", "bench", ...process.argv.slice(2)]).options,
        run: true,
        watch: false,
        pool: "forks",
        isolate: false,
        fileParallelism: false,
        cache: false,
        fsModuleCache: false,
        testTimeout: 0,
        hookTimeout: 0,
        benchmarkOnly: true,
        coverage: {enabled: false},
    };
    const vitest = await createVitest(hasBenchmarkMode ? "benchmark" : "test", options);
    vitest.reporters = [];
    for (const project of vitest.projects)
        if (project.benchmark) project.benchmark.writeResult = () => {};
    await vitest.start([file]).catch(
        (/** @type {Error} */ error) =>
            fail(`vitest: ${error.message}; run benchcli in the project's folder`));
    await vitest.close();
    await Promise.all(endings);
    return vitest;
}

/**
 * In the order in which they run, which before vitest 5 is with inner suites first.
 * @param {any} suite @param {string[]} path @returns {{task: any, path: string[]}[]}
 */
function listTasks(suite, path) {
    /** @type {any[]} */
    const tasks = suite.tasks.filter((/** @type {any} */ task) => task.mode === "run");
    return [
        ...tasks.filter((task) => task.tasks)
            .flatMap((task) => listTasks(task, [...path, task.name])),
        ...tasks.filter((task) => !task.tasks).map((task) => ({task, path})),
    ];
}

/** @param {any} task @returns {any[]} */
function findErrors(task) {
    return [...task.result?.errors ?? [], ...(task.tasks ?? []).flatMap(findErrors)];
}

/** @param {string} kind @returns {any[]} */
function readTold(kind) {
    const prefix = `benchcli-${kind} `;
    return [...new Set(output.split("\n"))]
        .filter((line) => line.startsWith(prefix))
        .map((line) => JSON.parse(line.slice(prefix.length)));
}

takeOverWorkers();
const vitest = await runVitest();
const files = vitest.state.getFiles();
const [error] = [...files.flatMap(findErrors), ...vitest.state.getUnhandledErrors()];
const known = hasBenchmarkMode && files.length > 0 ? listTasks(files[0], []) : [];
const lines = [
    ...readTold("task").map(([group, name, namesakes]) => {
        const path = known.filter(({task}) => task.name === name)[namesakes]?.path;
        return `benchcli-task ${
            JSON.stringify([path?.join(" > ") ?? group.replace(/ \d+$/, ""), name, namesakes])}`;
    }),
    ...readTold("done").map((time) => `benchcli-done ${JSON.stringify(time)}`),
];
/* Other failures are not this benchmark's, and a test of times would judge a single call. */
if (lines.length === 0)
    await fail(readTold("failed")[0] ?? error?.message ?? "vitest ran no benchmark of that file");
await new Promise((resolve) => process.stdout.write(`\n${lines.join("\n")}\n`, resolve));
process.exit(0);
