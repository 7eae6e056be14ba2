// One benchmark's chart: its menus, a cursor, zoom, and two points to compare.
"use strict";

const FEWEST_IN_VIEW = 3;
const LEAST_DRAG = 8;

/** @param {Track[]} tracks @param {string} count */
function seriesOf(tracks, count) {
    return tracks.flatMap(track => track.series.filter(series => series.count === count));
}

/**
 * A history may be older than its predicted cycles. Its instructions then show the shape of that
 * past, scaled to meet the first of `points`, with which they end.
 * @param {Track[]} tracks
 * @param {Point[]} points
 * @returns {Point[]}
 */
function scalePast(tracks, [first]) {
    if (!first) return [];
    const line =
        lineThrough(seriesOf(tracks, "instruction").flatMap(({lines}) => lines), first.batch);
    const past = unpack(line?.values ?? "").filter(point => point.batch <= first.batch);
    const joint = past.at(-1);
    return past.length > 1 && joint?.batch === first.batch && joint.value > 0n ?
        past.map(({batch, value}) => ({batch, value: value * first.value / joint.value})) :
        [];
}

/** @param {Track[]} tracks @param {string} count @param {Line} line @returns {Trace} */
function makeTrace(tracks, count, line) {
    const points = unpack(line.values);
    const values = new Map(points.map(({batch, value}) => [batch, value]));
    const steps =
        seriesOf(tracks, count).flatMap(series => series.steps).filter(([,
                                                                         end]) => values.has(end));
    return {
        count,
        points,
        past: count === "predicted_cycles" ? scalePast(tracks, points) : [],
        failures: unpack(line.failures),
        stops: batchesOf(line),
        steps: steps.map(([start, end, verdict]) => ({
                             start,
                             end,
                             verdict: data.verdicts[verdict],
                             isRise: (values.get(end) ?? 0n) > (values.get(start) ?? 0n)
                         })),
        wholeFrom: line.wholeFrom
    };
}

/** @param {Trace} trace */
function describeTrace(trace) {
    return [
        trace.past.length > 0 ? "Dashed: earlier instructions, scaled." : "",
        trace.wholeFrom > 0 ?
            `Before ${
                dateOf(trace.wholeFrom).slice(0, 10)}, this page has only highs, lows and steps.` :
            "",
        trace.count === "time_us" ? "Real time is known only for the batches that were timed." : ""
    ].join(" ")
        .trim();
}

/**
 * Every count has a row, also where the page lacks a value.
 * @param {Track[]} tracks
 * @param {number[]} picks
 */
function makeComparisonTable(tracks, picks) {
    const cell = (/** @type {string} */ text, /** @type {"td" | "th"} */ tag = "td") =>
        make(tag, {class: "number"}, text);
    const rows = countsOf(tracks).map(count => {
        const lines = seriesOf(tracks, count).flatMap(series => series.lines);
        const points = lines.flatMap(line => unpack(line.values));
        const values = picks.map(batch => points.find(point => point.batch === batch)?.value);
        const [before, after] = values;
        const isOneLine = lineThrough(lines, picks[0]) === lineThrough(lines, picks[1]);
        const lack = (/** @type {number} */ batch) =>
            lines.some(line => batch < line.wholeFrom) ? "left out of this page" : "not measured";
        return make(
            "tr", {}, make("td", {class: "name"}, countTitles.get(count) ?? count),
            cell(
                before === undefined || after === undefined ? "" :
                    isOneLine                               ? percentText(before, after) :
                                                              "two hosts or setups"),
            ...values.map(
                (value, i) => value === undefined ?
                    make("td", {class: "lack faint"}, lack(picks[i])) :
                    cell(grouped(value))));
    });
    const head = make(
        "tr", {}, make("th", {}, "count"),
        ...["change", "before", "after"].map(text => cell(text, "th")));
    return make("table", {class: "sides"}, head, ...rows);
}

/** @param {Track[]} tracks */
function countsOf(tracks) {
    return [...new Set(tracks.flatMap(track => track.series.map(series => series.count)))];
}

class Chart {
    /**
     * @param {Track[]} tracks those of one benchmark
     * @param {HTMLTableRowElement} row its row of the overview
     */
    constructor(tracks, row) {
        this.tracks = tracks;
        this.name = tracks[0].benchmark;
        /** Until it is used, it is as the overview's link opens it. */
        this.usual =
            parseView(row.querySelector("a")?.hash ?? "#").charts.get(this.name) ?? newChartView();
        this.figure = make(
            "figure", {},
            make(
                "figcaption", {}, this.name, " ",
                ...[...row.querySelectorAll(".name b, .state a")].flatMap(
                    mark => [mark.cloneNode(true), " "])));
        this.menus = {
            count: makeMenu("Count", count => this.change({count})),
            phase: makeMenu("Phase", phase => this.change({phase})),
            line: makeMenu(
                "Host or setup", batch => this.change({line: [Number(batch)], zoom: [], pick: []}))
        };
        this.svg = /** @type {SVGElement} */ (draw("svg", {
            class: "chart",
            tabindex: 0,
            role: "application",
            "aria-label": `Chart of ${
                this.name}. Arrows move, Enter picks a point, plus and minus zoom, Escape resets.`
        }));
        this.cursorLine = draw("path", {class: "cursor"});
        this.brush = draw("rect", {class: "brush", y: PLOT.top, height: PLOT.bottom - PLOT.top});
        this.note = make("p", {class: "note faint"});
        this.readout = make("p", {class: "readout", role: "status"});
        this.comparison = make("div", {class: "comparison"});
        /** What it was last drawn from; "" until it first comes into view. */ this.drawnFrom = "";
        /** @type {Plot | undefined} */ this.plot = undefined;
        /** @type {number[]} those of the view that are on the line */ this.picks = [];
        this.cursor = -1;
        this.dragStart = NaN;
    }

    /** @param {View} view */
    viewIn(view) {
        return view.charts.get(this.name) ?? this.usual;
    }

    /**
     * The line stays that of the same host.
     * @param {Partial<ChartView>} changes
     */
    change(changes) {
        const line = this.menus.line.hidden ? {} : {line: [Number(this.menus.line.value)]};
        changeView(view => useChart(view, this.name, {...this.viewIn(view), ...line, ...changes}));
    }

    build() {
        const button =
            (/** @type {string} */ text, /** @type {string} */ label,
             /** @type {() => void} */ act) =>
                Object.assign(make("button", {"aria-label": label}, text), {onclick: act});
        const controls = make(
            "div", {class: "controls"}, ...Object.values(this.menus),
            button("+", "Zoom in", () => this.zoomBy(0.5, this.middle())),
            button("\u2212", "Zoom out", () => this.zoomBy(2, this.middle())),
            button("Reset", "Reset", () => this.change({zoom: [], pick: []})));
        this.figure.append(controls, this.svg, this.note, this.readout, this.comparison);
        this.listen();
    }

    /** @param {View} view */
    show(view) {
        if (!this.drawnFrom) this.build();
        const chosen = this.viewIn(view);
        const width = this.svg.getBoundingClientRect().width;
        const source = JSON.stringify([chosen, view.overview, width]);
        if (source === this.drawnFrom) return;
        this.drawnFrom = source;
        const phases = [...new Set(this.tracks.map(track => track.phase))];
        const phase = phases.includes(chosen.phase) ? chosen.phase : phases[0];
        const tracks = this.tracks.filter(track => track.phase === phase);
        const counts = countsOf(tracks);
        const count =
            [chosen.count, view.overview].find(one => counts.includes(one)) ?? counts[0] ?? "";
        const lines = seriesOf(tracks, count).flatMap(series => series.lines);
        const line = lineThrough(lines, chosen.line[0] ?? chosen.pick.at(-1)) ??
            {name: "", values: "", failures: tracks[0].failures, wholeFrom: 0};
        writeMenu(this.menus.count, counts.map(one => [one, countTitles.get(one) ?? one]), count);
        writeMenu(this.menus.phase, phases.map(one => [one, one || "whole run"]), phase);
        this.writeLineMenu(lines, line);
        this.menus.count.hidden = counts.length === 0;
        this.menus.phase.hidden = phases.length < 2;
        const trace = makeTrace(tracks, count, line);
        this.picks = chosen.pick.filter(batch => trace.points.some(point => point.batch === batch));
        this.plot = trace.stops.length > 0 ? new Plot(trace, chosen.zoom, width) : undefined;
        this.svg.replaceChildren(...this.plot?.draw(this.picks) ?? [], this.cursorLine, this.brush);
        this.note.replaceChildren(describeTrace(trace));
        this.readout.replaceChildren("No run has given counts.");
        if (this.plot)
            this.moveCursor(
                this.plot.stops.includes(this.cursor) ? this.cursor : this.plot.last, false);
        this.writeComparison(tracks);
    }

    /**
     * A line is known by its first batch. Two may have one name, so the menu has the date too.
     * @param {Line[]} lines
     * @param {Line} shown
     */
    writeLineMenu(lines, shown) {
        const start = (/** @type {Line} */ line) => unpack(line.values)[0]?.batch ?? 0;
        writeMenu(
            this.menus.line,
            lines.map(
                line =>
                    [String(start(line)),
                     `${line.name}, from ${dateOf(start(line)).slice(0, 10)}`]),
            String(start(shown)));
        this.menus.line.hidden = lines.length < 2;
    }

    /** @param {number} batch one of the stops @param {boolean} showsLine */
    moveCursor(batch, showsLine = true) {
        if (!this.plot) return;
        const {points, failures, count, wholeFrom} = this.plot.trace;
        const index = points.findIndex(point => point.batch === batch);
        const [earlier, point] = [points[index - 1], points[index]];
        const failure = failures.find(one => one.batch === batch);
        const amount = point ? withUnit(count, Number(point.value)) : "";
        const isNext = earlier && (batch > wholeFrom || earlier.batch === batch - 1);
        const change = isNext && earlier.value !== point.value ?
            ` (${percentText(earlier.value, point.value)})` :
            "";
        this.cursor = batch;
        this.cursorLine.setAttribute(
            "d", showsLine ? `M${this.plot.x(batch)} ${PLOT.top}V${PLOT.bottom}` : "");
        this.readout.replaceChildren(
            point ? make("b", {}, grouped(point.value)) :
                    make("b", {class: "regression"}, data.failures[Number(failure?.value)]),
            amount && ` = ${amount}`, change, make("br"), ...describeBatch(batch));
    }

    /** @param {Track[]} tracks */
    writeComparison(tracks) {
        const [first, second] = this.picks;
        if (second === undefined) {
            this.comparison.replaceChildren(
                first === undefined ?
                    "" :
                    make("p", {class: "faint"}, "Pick a second point to compare with."));
            return;
        }
        const step = `${batchTimes[second]} ${this.name}`;
        const hasDetails =
            this.plot?.trace.steps.some(({start, end}) => start === first && end === second) &&
            findStep(step);
        this.comparison.replaceChildren(
            make("p", {}, "Before: ", ...describeBatch(first)),
            make("p", {}, "After: ", ...describeBatch(second)),
            makeComparisonTable(tracks, [first, second]),
            hasDetails ? make(
                             "p", {},
                             make(
                                 "a", {href: `#${new URLSearchParams({step})}`},
                                 "Changed lines and flame graph of this step")) :
                         "");
    }

    /** A failure has nothing to compare. */
    pickCursor() {
        if (!this.plot?.points.some(point => point.batch === this.cursor)) return;
        this.change({
            pick: this.picks.length === 1 ? [...new Set([this.picks[0], this.cursor])] :
                                            [this.cursor]
        });
    }

    /** @param {{start: number, end: number} | undefined} step */
    pickStep(step) {
        if (step) this.change({pick: [step.start, step.end]});
    }

    /** Of the picked points in view, or else of the view. */
    middle() {
        if (!this.plot) return -1;
        const {stops} = this.plot;
        const picked = this.picks.map(batch => stops.indexOf(batch)).filter(index => index >= 0);
        const [first, last] =
            picked.length > 0 ? [picked[0], picked[picked.length - 1]] : [0, stops.length - 1];
        return stops[Math.ceil((first + last) / 2)];
    }

    /** @param {number} factor of the number of points in view @param {number} middle a batch */
    zoomBy(factor, middle) {
        if (!this.plot) return;
        const all = this.plot.trace.stops;
        const count = Math.max(Math.round(this.plot.stops.length * factor), FEWEST_IN_VIEW);
        const start =
            Math.max(Math.min(all.indexOf(middle) - Math.floor(count / 2), all.length - count), 0);
        this.change({zoom: count < all.length ? [all[start], all[start + count - 1]] : []});
    }

    /** @param {number} offset in points; the view follows the cursor */
    stepCursor(offset) {
        if (!this.plot) return;
        const all = this.plot.trace.stops;
        const batch = all[Math.max(Math.min(all.indexOf(this.cursor) + offset, all.length - 1), 0)];
        if (!this.plot.has(batch)) this.zoomBy(1, batch);
        this.moveCursor(batch);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {
            ArrowLeft: () => this.stepCursor(-1),
            ArrowRight: () => this.stepCursor(1),
            PageUp: () => this.stepCursor(-30),
            PageDown: () => this.stepCursor(30),
            Home: () => this.stepCursor(-Infinity),
            End: () => this.stepCursor(Infinity),
            Enter: () => this.pickCursor(),
            " ": () => this.pickCursor(),
            "+": () => this.zoomBy(0.5, this.cursor),
            "=": () => this.zoomBy(0.5, this.cursor),
            "-": () => this.zoomBy(2, this.cursor),
            Escape: () => this.change({zoom: [], pick: []}),
        };
        const action =
            event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
        if (action) event.preventDefault();
        action?.();
    }

    /** @param {PointerEvent} event @returns {[number, number]} within the plot */
    placeOf(event) {
        const box = this.svg.getBoundingClientRect();
        return [event.clientX - box.left, event.clientY - box.top];
    }

    /** @param {PointerEvent} event */
    movePointer(event) {
        if (!this.plot) return;
        const [x, y] = this.placeOf(event);
        const step = this.plot.stepAt(x, y);
        this.moveCursor(step?.end ?? this.plot.stopAt(x));
        this.svg.style.cursor = step ? "pointer" : "";
        fill(
            this.brush,
            {x: Math.min(x, this.dragStart) || 0, width: Math.abs(x - this.dragStart) || 0}, []);
    }

    /** @param {PointerEvent} event */
    releasePointer(event) {
        const start = this.dragStart;
        this.dragStart = NaN;
        this.movePointer(event);
        if (!this.plot || isNaN(start)) return;
        const [x, y] = this.placeOf(event);
        const step = this.plot.stepAt(x, y);
        const zoom = [this.plot.stopAt(start), this.plot.stopAt(x)];
        if (Math.abs(x - start) < LEAST_DRAG)
            step ? this.pickStep(step) : this.pickCursor();
        else if (zoom[0] !== zoom[1])
            this.change({zoom});
    }

    listen() {
        this.svg.onkeydown = event => this.press(event);
        this.svg.onpointerdown = event => {
            if (event.button !== 0) return;
            this.dragStart = this.placeOf(event)[0];
            this.svg.setPointerCapture(event.pointerId);
        };
        this.svg.onpointermove = event => this.movePointer(event);
        this.svg.onpointerup = event => this.releasePointer(event);
        this.svg.onpointercancel = () => {
            this.dragStart = NaN;
            this.brush.setAttribute("width", "0");
        };
    }
}

/** @param {string} step */
function findStep(step) {
    return [...document.querySelectorAll("details")].find(details => details.dataset.step === step);
}
