// Each way to call has a spin of its own size, in thousands of bytes written.
const {execFileSync} = require("child_process");
const fs = require("fs");
const {isMainThread, Worker} = require("worker_threads");

const nowhere = fs.openSync("/dev/null", "w");

function spin(thousands) {
    for (let i = 0; i < thousands; i++) fs.writeSync(nowhere, "x".repeat(1000));
}

class Größe {
    measure() {
        spin(110);
    }
}

const namesake = {
    measure() {
        new Größe().measure();
    }
};

const helpers = {};
helpers.inferred = function() {
    [1].forEach(() => spin(120));
};

function* generator() {
    yield;
    spin(130);
}

async function awaiting() {
    await null;
    spin(140);
}

function thrower(depth) {
    if (depth === 0) throw new Error("caught");
    thrower(depth - 1);
}

function catcher() {
    try {
        thrower(2);
    } catch {
        spin(150);
    }
}

function worker() {
    spin(160);
}

function child() {
    spin(170);
}

function inlined(number) {
    return JSON.stringify([number, number]).length;  // the dear line
}

function lines(count) {
    let sum = 0;
    for (let i = 0; i < count; i++) {
        sum ^= i;  // the cheap line
        sum += inlined(i);
    }
    return sum;
}

function main() {
    spin(100);
    namesake.measure();
    helpers.inferred();
    Array.from(generator());
    awaiting();
    catcher();
    for (let i = 0; i < 200; i++) lines(200);
    // A full collection moves and frees code.
    globalThis.gc?.();
    for (let i = 0; i < 200; i++) lines(200);
    if (process.argv[2] === "others") {
        new Worker(__filename);
        execFileSync(process.execPath, [__filename, "child"]);
    }
    console.log(process.execArgv, process.env.NODE_OPTIONS);
}

if (!isMainThread)
    worker();
else if (process.argv[2] === "child")
    child();
else
    main();
