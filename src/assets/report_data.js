// Reads the page's block of JSON, and has what the chart and the page share.
"use strict";

/**
 * @typedef {object} Line the values of one of the hosts, labels or setups that take turns
 * @property {string} name
 * @property {string} values packed
 * @property {string} failures packed indexes into `Data.failures`
 * @property {number} wholeFrom older batches may have been left out
 *
 * @typedef {object} Series
 * @property {string} count
 * @property {number} limit in percent, or -1 for none
 * @property {Line[]} lines
 * @property {[number, number, number][]} steps each one's first and last batch, and its verdict
 * @property {boolean} isCurrent false if the latest batch failed
 * @property {string[]} since the changes that the overview shows
 *
 * @typedef {object} Track
 * @property {string} benchmark
 * @property {string} phase
 * @property {string} failures of all its lines
 * @property {Series[]} series
 *
 * @typedef {object} Data
 * @property {string} alphabet
 * @property {string} commitUrl
 * @property {[string, string][]} counts each one's name and title
 * @property {string[]} verdicts
 * @property {{times: string, dates: string, commitOf: string, commits: string[][]}} batches
 * @property {string[]} failures such as "failed on ci-1"
 * @property {Track[]} tracks
 * @property {string[]} flames
 *
 * @typedef {{batch: number, value: bigint}} Point
 */

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement} */
function select(selector, within = document) {
    return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** @type {Data} */
const data = JSON.parse(select("#data").textContent ?? "");
const digitOf = new Map([...data.alphabet].map((character, digit) => [character, digit]));
const countTitles = new Map(data.counts);

// The count that leads the page also leads each chart and its menu.
const leads = (/** @type {Series} */ series) => Number(series.count === data.counts[0][0]);
for (const track of data.tracks) track.series.sort((a, b) => leads(b) - leads(a));

/**
 * packed_series.h describes the text. A count may be too large for a number.
 * @param {string} text
 * @returns {Point[]}
 */
function unpack(text) {
    const [BASE, LAST_BASE] = [48, 11];
    const [RISE, FALL, REPEAT] = [0, 1, 2];
    const points = [];
    let [batch, value, number] = [0, 0n, 0n];
    for (const character of text) {
        const digit = digitOf.get(character) ?? 0;
        if (digit < BASE) {
            number = number * BigInt(BASE) + BigInt(digit);
            continue;
        }
        const kind = Math.floor((digit - BASE) / LAST_BASE);
        number = number * BigInt(LAST_BASE) + BigInt((digit - BASE) % LAST_BASE);
        if (kind === RISE || kind === FALL) {
            value += kind === RISE ? number : -number;
            points.push({batch: batch++, value});
        } else if (kind === REPEAT) {
            for (let left = Number(number); left > 0; left--) points.push({batch: batch++, value});
        } else {
            batch += Number(number);
        }
        number = 0n;
    }
    return points;
}

/** @param {Line} line @returns {number[]} the batches with a value or a failure, in order */
function batchesOf(line) {
    return [...unpack(line.values), ...unpack(line.failures)]
        .map(point => point.batch)
        .sort(ascending);
}

/**
 * The line that has this batch, or else the one that was measured last.
 * @param {Line[]} lines
 * @param {number} batch
 * @returns {Line | undefined}
 */
function lineThrough(lines, batch = -1) {
    if (lines.length < 2) return lines[0];
    const end = (/** @type {Line} */ line) => unpack(line.values).at(-1)?.batch ?? -1;
    return lines.find(line => batchesOf(line).includes(batch)) ??
        lines.reduce((latest, line) => end(line) > end(latest) ? line : latest);
}

/** @param {number} a @param {number} b */
function ascending(a, b) {
    return a - b;
}

const [batchTimes, batchDates, batchCommits] = [
    data.batches.times, data.batches.dates, data.batches.commitOf
].map(text => unpack(text).map(point => Number(point.value)));

/** @param {number} batch */
function dateOf(batch) {
    return new Date(batchDates[batch] * 1000).toISOString().slice(0, 19).replace("T", " ");
}

/** @type {[RegExp, number, string[]][]} a title's end, the size of its unit, and names by 1,000 */
const UNITS = [
    [/^bytes |\(bytes\)$/, 1, ["bytes", "kB", "MB", "GB", "TB"]],
    [/\(KiB\)$/, 1024, ["bytes", "kB", "MB", "GB", "TB"]],
    [/\(us\)$/, 1, ["\u00b5s", "ms", "s"]],
];

/**
 * "67.11 MB", or "" for a count that has no unit.
 * @param {string} count
 * @param {number} value
 */
function withUnit(count, value) {
    const found = UNITS.find(([end]) => end.test(countTitles.get(count) ?? ""));
    if (!found) return "";
    const [, size, names] = found;
    const power =
        Math.min(Math.floor(Math.log10(Math.max(Math.abs(value * size), 1)) / 3), names.length - 1);
    return `${Number((value * size / 1000 ** power).toPrecision(4))} ${names[power]}`;
}

/** @param {bigint} value */
function grouped(value) {
    return value.toLocaleString("en-US");
}

/** @param {bigint} before @param {bigint} after */
function percentText(before, after) {
    const percent = 100 * Number(after - before) / Math.abs(Number(before));
    return before === after || Math.abs(percent) < 0.005 ? "0.00%" :
        isFinite(percent) ? `${percent > 0 ? "+" : ""}${percent.toFixed(2)}%` :
                            "from 0";
}

/**
 * Children that are strings stay text.
 * @template {Element} T
 * @param {T} element @param {Record<string, string | number>} attributes @param {(Node | string)[]}
 *     children
 */
function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    element.append(...children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]}
 *     children
 */
function make(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function draw(tag, attributes = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A browser would otherwise restore an earlier choice after Back.
 * @param {string} label
 * @param {(value: string) => void} choose
 */
function makeMenu(label, choose) {
    const menu = make("select", {"aria-label": label, autocomplete: "off"});
    menu.onchange = () => choose(menu.value);
    return menu;
}

/** @param {HTMLSelectElement} menu @param {[string, string][]} choices @param {string} chosen */
function writeMenu(menu, choices, chosen) {
    if (JSON.stringify([...menu.options].map(({value, textContent}) => [value, textContent])) !==
        JSON.stringify(choices))
        menu.replaceChildren(...choices.map(([value, text]) => make("option", {value}, text)));
    menu.value = chosen;
}

/** @param {number} batch @returns {(Node | string)[]} */
function describeBatch(batch) {
    const [id, subject, author] = data.batches.commits[batchCommits[batch]];
    const code = make("code", {}, id);
    const commit = id.match(/^[0-9a-f]{12}/);
    const name =
        data.commitUrl && commit ? make("a", {href: data.commitUrl + commit[0]}, code) : code;
    return [`${dateOf(batch)} `, name, subject ? ` ${subject}, by ${author}` : ""];
}
