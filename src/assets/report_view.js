// The view: all that the reader has chosen. It is kept only in the address, and everything is drawn
// from there, so that it can be sent to someone and survives Back.
"use strict";

/**
 * @typedef {object} ChartView
 * @property {string} phase
 * @property {string} count
 * @property {number[]} line a batch of the chosen line, or none
 * @property {number[]} zoom the first and last batch in view, or none
 * @property {number[]} pick
 *
 * @typedef {object} View
 * @property {string} filter
 * @property {string} sort
 * @property {string} overview its count, which is also that of a chart with none of its own
 * @property {Set<string>} steps those that are open, with the latest last
 * @property {Map<string, ChartView>} charts the same for those that were used
 * @property {string} at where the page opens: the latest "chart" or "step", or an element's id
 */

const TEXT_KEYS = /** @type {const} */ (["filter", "sort", "overview", "at"]);
const BATCH_KEYS = /** @type {const} */ (["line", "zoom", "pick"]);

/** @returns {ChartView} */
function newChartView() {
    return {phase: "", count: "", line: [], zoom: [], pick: []};
}

/**
 * Where a view opens unless it says otherwise.
 * @param {View} view
 */
function usualPlace(view) {
    if (view.steps.size > 0) return "step";
    if (view.charts.size > 0) return "chart";
    return view.filter || view.sort || view.overview ? "overview" : "";
}

/**
 * A chart's keys follow its name. A batch is written as its time, which a later report still has.
 * @param {string} hash
 * @returns {View}
 */
function parseView(hash = location.hash) {
    /** @type {View} */
    const view = {filter: "", sort: "", overview: "", steps: new Set(), charts: new Map(), at: ""};
    let chart = newChartView();
    new URLSearchParams(hash.slice(1)).forEach((value, key) => {
        const textKey = TEXT_KEYS.find(one => one === key);
        const batchKey = BATCH_KEYS.find(one => one === key);
        if (!hash.includes("="))
            view.at = key;
        else if (textKey)
            view[textKey] = value;
        else if (key === "step")
            view.steps.add(value);
        else if (key === "chart")
            view.charts.set(value, chart = newChartView());
        else if (key === "phase" || key === "count")
            chart[key] = value;
        else if (batchKey)
            chart[batchKey] = value.split("-")
                                  .map(time => batchTimes.indexOf(Number(time || NaN)))
                                  .filter(batch => batch >= 0)
                                  .sort(ascending);
    });
    view.at ||= usualPlace(view);
    return view;
}

/** @param {View} view */
function formatView(view) {
    const words = new URLSearchParams();
    const add = (/** @type {string} */ key, /** @type {string} */ value) =>
        value && words.append(key, value);
    for (const key of TEXT_KEYS)
        if (key !== "at" || view.at !== usualPlace(view)) add(key, view[key]);
    for (const step of view.steps) add("step", step);
    for (const [name, chart] of view.charts) {
        words.append("chart", name);
        add("phase", chart.phase);
        add("count", chart.count);
        for (const key of BATCH_KEYS)
            add(key, [...chart[key]].sort(ascending).map(batch => batchTimes[batch]).join("-"));
    }
    return `#${words}`;
}

/** @param {View} view @param {string} name @param {ChartView} chart */
function useChart(view, name, chart) {
    view.charts.delete(name);
    view.charts.set(name, chart);
    view.at = "chart";
}

/** @param {View} view @param {string} step */
function openStep(view, step) {
    view.steps.delete(step);
    view.steps.add(step);
    view.at = "step";
}

/**
 * The charts follow it.
 * @param {View} view
 * @param {string} count
 */
function chooseCount(view, count) {
    view.overview = count;
    view.at = "overview";
    for (const chart of view.charts.values()) chart.count = "";
}

/** @param {(view: View) => void} change @param {boolean} isNewPlace which Back then leaves */
function changeView(change, isNewPlace = false) {
    const view = parseView();
    change(view);
    history[isNewPlace ? "pushState" : "replaceState"](null, "", formatView(view));
    showView();
}

/**
 * A link changes only what it names, but no filter may hide its chart.
 * @param {string} hash
 */
function followLink(hash) {
    const link = parseView(hash);
    changeView(view => {
        if (link.overview) chooseCount(view, link.overview);
        for (const step of link.steps) openStep(view, step);
        for (const [name, chart] of link.charts) {
            useChart(view, name, chart);
            if (!passesFilter(view, name)) view.filter = "";
        }
        view.at = link.at;
    }, true);
}

/** @param {View} view @param {string} name */
function passesFilter(view, name) {
    return name.toLowerCase().includes(view.filter.toLowerCase());
}
