// Sorts and filters the overview, opens flame graphs, and shows the view that the address names.
"use strict";

const SPARK = {
    width: 120,
    height: 22,
    points: 60
};
const NEAR = 800;
const [LAST_COLUMN, LATEST_COLUMN] = [1, 4];
const SORT_KEYS = ["name", "last", "month", "best", "latest"];

/** @type {Map<string, Track[]>} */
const tracksOf = new Map();
for (const track of data.tracks)
    tracksOf.set(track.benchmark, [...tracksOf.get(track.benchmark) ?? [], track]);

const overviewBody = select("#overview tbody");
const overviewHeads = [...select("#overview thead tr").children];
const entries = [...overviewBody.querySelectorAll("tr")].map(
    row => ({row, chart: new Chart(tracksOf.get(row.dataset.name ?? "") ?? [], row)}));
const figures = make("div", {class: "figures"});
const filterBox = make("input", {
    type: "search",
    placeholder: "Filter by name",
    "aria-label": "Filter by name",
    autocomplete: "off"
});
const countMenu =
    makeMenu("Count of the overview", count => changeView(view => chooseCount(view, count)));
const noMatches = ["#overview", "#charts"].map(
    section => select(section).appendChild(make("p", {class: "no-match", role: "status"})));
let shownCount = "";

/** @param {Point[]} points */
function drawSparkline(points) {
    const recent = points.slice(-SPARK.points);
    const {low, high} = fitValues(recent);
    const places = recent.map(
        (point, i) => `${2 + i * (SPARK.width - 4) / Math.max(recent.length - 1, 1)} ${
            (SPARK.height - 2 - (Number(point.value) - low) / (high - low) * (SPARK.height - 4))
                .toFixed(1)}`);
    return draw(
        "svg", {class: "spark", "aria-hidden": "true"},
        draw("path", {class: "line", d: `M${places.join("L")}`}));
}

/** @param {string} text of a cell of the overview */
function numberIn(text) {
    return text === "from 0" ? Infinity : parseFloat(text.replaceAll(",", ""));
}

/** @param {HTMLTableRowElement} row @param {Track} track @param {string} count */
function writeOverviewRow(row, track, count) {
    const series = track.series.find(one => one.count === count);
    const points = unpack(lineThrough(series?.lines ?? [])?.values ?? "");
    const latest = points.at(-1);
    for (const [i, text] of (series?.since ?? ["", "", ""]).entries()) {
        const percent = numberIn(text);
        const isPast = series && series.limit >= 0 && Math.abs(percent) > series.limit;
        row.cells[LAST_COLUMN + i].textContent = text;
        const tone = percent > 0 ? "regression" : "helped";
        row.cells[LAST_COLUMN + i].className = `number ${isPast ? tone : "faint"}`;
    }
    row.cells[LATEST_COLUMN].textContent = latest && series?.isCurrent ? grouped(latest.value) : "";
    row.cells[LATEST_COLUMN].dataset.title = countTitles.get(count);
    row.cells[row.cells.length - 1].replaceChildren(latest ? drawSparkline(points) : "");
}

/** @param {string} count */
function showCount(count) {
    writeMenu(countMenu, data.counts, count);
    if (count === shownCount) return;
    shownCount = count;
    select("button", overviewHeads[LATEST_COLUMN]).textContent = countTitles.get(count) ?? count;
    for (const {row, chart} of entries) writeOverviewRow(row, chart.tracks[0], count);
    for (const cell of document.querySelectorAll("#overview .key"))
        cell.toggleAttribute("hidden", cell.getAttribute("data-count") === count);
}

/** @param {string} order a key, after "-" for the largest first; or "" for the worst first */
function sortEntries(order) {
    const column = SORT_KEYS.indexOf(order.replace("-", ""));
    const sign = order.startsWith("-") ? -1 : 1;
    const valueOf = (/** @type {HTMLTableRowElement} */ row) =>
        numberIn(row.cells[column].textContent ?? "");
    const sorted = [...entries];
    if (column === 0)
        sorted.sort(
            (a, b) => sign * a.chart.name.localeCompare(b.chart.name, "en", {numeric: true}));
    else if (column > 0)
        sorted.sort(
            (a, b) => Number(isNaN(valueOf(a.row))) - Number(isNaN(valueOf(b.row))) ||
                sign * (valueOf(a.row) - valueOf(b.row)) || 0);
    overviewHeads.forEach(
        (head, i) => head.setAttribute(
            "aria-sort",
            i !== column ? "none" :
                sign > 0 ? "ascending" :
                           "descending"));
    if (sorted.every(({chart}, i) => figures.children[i] === chart.figure)) return;
    overviewBody.append(...sorted.map(entry => entry.row));
    figures.append(...sorted.map(entry => entry.chart.figure));
}

/** @param {View} view */
function showFilter(view) {
    if (filterBox.value !== view.filter) filterBox.value = view.filter;
    for (const {row, chart} of entries)
        row.hidden = chart.figure.hidden = !passesFilter(view, chart.name);
    for (const note of noMatches)
        note.textContent = view.filter && entries.every(({row}) => row.hidden) ?
            `No benchmark has \u201c${view.filter}\u201d in its name.` :
            "";
}

/** @param {View} view */
function showSteps(view) {
    for (const details of document.querySelectorAll("details")) {
        if (!details.dataset.step) continue;
        details.open = view.steps.has(details.dataset.step);
        if (details.open && details.dataset.flame && !details.querySelector("iframe"))
            showFlame(details);
    }
}

/** Draws everything from the address. */
function showView() {
    const view = parseView();
    showCount(countTitles.has(view.overview) ? view.overview : data.counts[0]?.[0] ?? "");
    sortEntries(view.sort);
    showFilter(view);
    showSteps(view);
    for (const {chart} of entries)
        if (!chart.figure.hidden && (chart.drawnFrom || view.charts.has(chart.name)))
            chart.show(view);
}

/**
 * The charts near it are drawn first, as they may grow and push it away.
 * @param {Chart} chart
 * @param {View} view
 */
function revealChart(chart, view) {
    chart.figure.scrollIntoView();
    for (const other of entries.map(entry => entry.chart))
        if (!other.figure.hidden &&
            Math.abs(other.figure.getBoundingClientRect().top) < 2 * NEAR + innerHeight)
            other.show(view);
    chart.figure.scrollIntoView();
    if (chart.picks.length > 1) chart.comparison.scrollIntoView({block: "nearest"});
    chart.svg.focus({preventScroll: true});
}

/** Scrolls to where the address points. */
function revealPlace() {
    const view = parseView();
    const name = [...view.charts.keys()].at(-1);
    const chart = entries.find(entry => entry.chart.name === name)?.chart;
    const step = findStep([...view.steps].at(-1) ?? "");
    if (view.at === "chart" && chart) {
        revealChart(chart, view);
    } else if (view.at === "step" && step) {
        step.parentElement?.closest("details")?.setAttribute("open", "");
        (step.closest("tr")?.previousElementSibling ?? step).scrollIntoView();
        select("summary", step).focus({preventScroll: true});
    } else {
        document.getElementById(view.at)?.scrollIntoView();
    }
}

/** @param {HTMLDetailsElement} details */
async function showFlame(details) {
    const packed = Uint8Array.from(
        atob(data.flames[Number(details.dataset.flame)]), character => character.charCodeAt(0));
    const frame = make("iframe", {sandbox: "allow-scripts", title: "Flame graph of the change"});
    details.append(frame);
    const svg = await new Response(new Blob([packed]).stream().pipeThrough(
                                       new (Reflect.get(window, "DecompressionStream"))("deflate")))
                    .text();
    addEventListener("message", event => {
        if (event.source === frame.contentWindow) frame.height = String(Number(event.data) + 2);
    });
    frame.src = URL.createObjectURL(new Blob([svg], {type: "image/svg+xml"}));
}

/**
 * Links within the page, and the summaries of steps, change the view.
 * @param {MouseEvent} event
 */
function followClick(event) {
    const target = /** @type {Element} */ (event.target);
    const hash = target.closest("a")?.getAttribute("href") ?? "";
    const step = target.closest("summary")?.parentElement?.dataset.step;
    if (step) {
        event.preventDefault();
        changeView(
            view => view.steps.delete(step) ? view.at = usualPlace(view) : openStep(view, step));
    } else if (
        hash.startsWith("#") &&
        !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
        event.preventDefault();
        followLink(hash);
        revealPlace();
    }
}

/** @param {Partial<View>} changes */
function changeOverview(changes) {
    changeView(view => Object.assign(view, changes, {at: "overview"}));
}

function prepareOverview() {
    SORT_KEYS.forEach((key, column) => {
        const button = make("button", {}, ...overviewHeads[column].childNodes);
        const [first, second] = column === 0 ? [key, `-${key}`] : [`-${key}`, key];
        button.onclick = () => changeOverview({sort: parseView().sort === first ? second : first});
        overviewHeads[column].append(button);
    });
    overviewHeads[0].parentElement?.append(make("th", {class: "spare"}, "lately"));
    for (const {row} of entries) row.append(make("td", {class: "spare"}));
    filterBox.oninput = () => changeOverview({filter: filterBox.value});
    select("#overview h2").after(make("div", {class: "controls"}, filterBox, countMenu));
}

function prepareCharts() {
    const help =
        "Drag across a chart to zoom, and pick two points or a step's triangle to compare. With the keyboard: arrows, Enter, + and \u2212, Escape.";
    select("#charts h2").after(make("p", {class: "faint"}, help), figures);
    const chartOf =
        new Map(entries.map(({chart}) => [/** @type {Element} */ (chart.figure), chart]));
    // With 200 benchmarks, drawing those out of view would take seconds.
    const observer = new IntersectionObserver(changes => {
        const view = parseView();
        for (const change of changes)
            if (change.isIntersecting) chartOf.get(change.target)?.show(view);
    }, {rootMargin: `${NEAR}px`});
    entries.forEach(({chart}) => observer.observe(chart.figure));
    onbeforeprint = () => entries.forEach(({chart}) => chart.show(parseView()));
}

function followAddress() {
    showView();
    revealPlace();
}

prepareOverview();
prepareCharts();
followAddress();
onclick = followClick;
onhashchange = followAddress;
onpageshow = onresize = showView;
