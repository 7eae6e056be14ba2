// Sorts and filters the overview, opens flame graphs, and shows the view that the address names.
"use strict";

const SPARK = {
    width: 120,
    height: 22,
    points: 60
};
const [LAST_COLUMN, LATEST_COLUMN] = [1, 4];
const SORT_KEYS = ["name", "last", "month", "best", "latest"];

/** @type {Map<string, Track[]>} */
const tracksOf = new Map();
for (const track of data.tracks)
    tracksOf.set(track.benchmark, [...tracksOf.get(track.benchmark) ?? [], track]);

const overviewBody = select("#overview tbody");
const overviewHeads = [...select("#overview thead tr").children];
const entries = [...overviewBody.querySelectorAll("tr")].map(
    row => ({row, chart: new Chart(tracksOf.get(row.dataset.name ?? "") ?? [])}));
const figures = make("div", {class: "figures"});
const filterBox =
    make("input", {type: "search", placeholder: "Filter by name", "aria-label": "Filter by name"});
const countMenu =
    makeMenu("Count of the overview", data.counts, "", count => changeView({overview: count}));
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
    const points = lineThrough(series);
    const latest = points.at(-1);
    for (const [i, text] of (series?.since ?? ["", "", ""]).entries()) {
        const percent = numberIn(text);
        const isPast = series && series.limit >= 0 && Math.abs(percent) > series.limit;
        row.cells[LAST_COLUMN + i].textContent = text;
        const tone = percent > 0 ? "regression" : "helped";
        row.cells[LAST_COLUMN + i].className = `number ${isPast ? tone : "faint"}`;
    }
    row.cells[LATEST_COLUMN].textContent = latest && series?.isCurrent ? grouped(latest.value) : "";
    row.cells[row.cells.length - 1].replaceChildren(latest ? drawSparkline(points) : "");
}

/** @param {string} count */
function showCount(count) {
    if (count === shownCount) return;
    shownCount = countMenu.value = count;
    select("button", overviewHeads[LATEST_COLUMN]).textContent = countTitles.get(count) ?? count;
    for (const {row, chart} of entries) {
        writeOverviewRow(row, chart.tracks[0], count);
        chart.count = count;
        if (chart.isShown) chart.show();
    }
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

function showOverview() {
    const view = readAddress();
    const wanted = (filterBox.value = view.get("filter") ?? "").toLowerCase();
    showCount(
        countTitles.has(view.get("overview") ?? "") ? view.get("overview") ?? "" :
                                                      data.counts[0]?.[0] ?? "");
    sortEntries(view.get("sort") ?? "");
    for (const {row, chart} of entries)
        row.hidden = chart.figure.hidden = !chart.name.toLowerCase().includes(wanted);
}

/** @param {Record<string, string>} changes */
function changeView(changes) {
    changeAddress(changes);
    showOverview();
}

function followAddress() {
    const view = readAddress();
    showOverview();
    const chart = entries.find(entry => entry.chart.name === view.get("chart"))?.chart;
    const step = findStep(view.get("step") ?? "");
    chart?.restore(view);
    for (let details = step; details;
         details = details.parentElement?.closest("details") ?? undefined)
        details.open = true;
    (step?.closest("article") ?? chart?.figure)?.scrollIntoView();
    (step?.querySelector("summary") ?? chart?.plot)?.focus({preventScroll: true});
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
    frame.height = String(Number(svg.match(/ height="(\d+)"/)?.[1]) + 6);
    frame.src = URL.createObjectURL(new Blob([svg], {type: "image/svg+xml"}));
}

function prepareSteps() {
    for (const details of document.querySelectorAll("details")) {
        const step = details.dataset.step;
        details.ontoggle = () => {
            if (step && (details.open || readAddress().get("step") === step))
                changeAddress(
                    details.open ?
                        {step, chart: "", phase: "", count: "", zoom: "", pick: "", line: ""} :
                        {step: ""});
            if (details.open && details.dataset.flame && !details.querySelector("iframe"))
                showFlame(details);
        };
    }
}

function prepareOverview() {
    SORT_KEYS.forEach((key, column) => {
        const button = make("button", {}, ...overviewHeads[column].childNodes);
        const first = column === 0 ? key : `-${key}`;
        button.onclick = () => changeView(
            {sort: readAddress().get("sort") !== first ? first :
                 column === 0                          ? `-${key}` :
                                                         key});
        overviewHeads[column].append(button);
    });
    overviewHeads[0].parentElement?.append(make("th", {class: "spare"}, "lately"));
    for (const {row} of entries) row.append(make("td", {class: "spare"}));
    filterBox.oninput = () => changeView({filter: filterBox.value});
    select("#overview h2").after(make("div", {class: "controls"}, filterBox, countMenu));
}

function prepareCharts() {
    const help =
        "Drag across a chart to zoom, and pick two points or a step's triangle to compare. With the keyboard: arrows, Enter, + and \u2212, Escape.";
    const thinned =
        " To keep this file small, some series have only the highs, lows and steps of their older batches.";
    select("#charts").append(
        make("p", {class: "faint"}, help + (data.isThinned ? thinned : "")), figures);
    const chartOf =
        new Map(entries.map(({chart}) => [/** @type {Element} */ (chart.figure), chart]));
    const observer = new IntersectionObserver(changes => {
        for (const chart of changes.filter(change => change.isIntersecting)
                 .map(change => chartOf.get(change.target)))
            chart?.isShown ? chart.redraw() : chart?.show();
    }, {rootMargin: "800px"});
    entries.forEach(({chart}) => observer.observe(chart.figure));
    onbeforeprint = () => entries.forEach(({chart}) => chart.show());
    onresize = () =>
        entries.filter(({chart}) => chart.isShown).forEach(({chart}) => chart.redraw());
}

prepareSteps();
prepareOverview();
prepareCharts();
followAddress();
onhashchange = followAddress;
