// Reads the page's block of JSON, and has what the chart and the page share.
"use strict";

/**
 * @typedef {object} Line the values of one of the hosts, labels or setups that take turns
 * @property {string} name
 * @property {string} values packed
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
 * @property {string} failures packed
 * @property {number} last its latest batch
 * @property {Series[]} series
 *
 * @typedef {object} Data
 * @property {string} alphabet
 * @property {string} commitUrl
 * @property {[string, string][]} counts each one's name and title
 * @property {string[]} verdicts
 * @property {{times: string, dates: string, commitOf: string, commits: string[][]}} batches
 * @property {boolean} isThinned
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
 * @param {string} text @returns {Point[]}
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

/**
 * The points of the line that has this batch, or else of the line that was measured last.
 * @param {Series | undefined} series @param {number} batch
 */
function lineThrough(series, batch = -1) {
    const lines = series?.lines.map(line => unpack(line.values)) ?? [];
    const end = (/** @type {Point[]} */ points) => points.at(-1)?.batch ?? -1;
    return lines.find(points => points.some(point => point.batch === batch)) ??
        lines.reduce((latest, points) => end(points) > end(latest) ? points : latest, []);
}

const [batchTimes, batchDates, batchCommits] = [
    data.batches.times, data.batches.dates, data.batches.commitOf
].map(text => unpack(text).map(point => Number(point.value)));

/** @param {number} batch */
function dateOf(batch) {
    return new Date(batchDates[batch] * 1000).toISOString().slice(0, 19).replace("T", " ");
}

/** @param {bigint} value */
function grouped(value) {
    return value.toLocaleString("en-US");
}

/** @param {bigint} before @param {bigint} after */
function percentText(before, after) {
    const percent = 100 * Number(after - before) / Math.abs(Number(before));
    return before === after ? "0.00%" :
        isFinite(percent)   ? `${percent > 0 ? "+" : ""  }${percent.toFixed(2)}%` :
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
 * @param {string} tag @param {Record<string, string | number>} attributes @param {(Node |
 *     string)[]} children
 */
function draw(tag, attributes = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} label @param {[string, string][]} choices @param {string} chosen @param {(value:
 *     string) => void} choose
 */
function makeMenu(label, choices, chosen, choose) {
    const menu = make(
        "select", {"aria-label": label},
        ...choices.map(([value, text]) => make("option", {value}, text)));
    menu.value = chosen;
    menu.onchange = () => choose(menu.value);
    return menu;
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

// The view is in the address, so that it can be sent to someone.

function readAddress() {
    return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

/** @param {Record<string, string>} changes an empty value removes its key */
function changeAddress(changes) {
    const view = readAddress();
    for (const [key, value] of Object.entries(changes))
        value ? view.set(key, value) : view.delete(key);
    history.replaceState(null, "", `#${view}`);
}
