// One benchmark's chart: a choice of count and phase, a cursor, zoom, and two points to compare.
"use strict";

const PLOT = {
    left: 58,
    right: 14,
    top: 14,
    bottom: 194,
    height: 220
};
const FEWEST_IN_VIEW = 3;
const MOST_DOTS = 80;
const LEAST_DRAG = 8;

/**
 * The axis spans at least a tenth of the level, so that a harmless wobble looks harmless.
 * @param {Point[]} points
 */
function fitValues(points) {
    const values = points.map(point => Number(point.value));
    const [least, most] =
        [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const reach = Math.max(0.56 * (most - least), Math.abs(most) / 20, 1);
    const low = (least + most) / 2 - reach;
    return {low: least >= 0 ? Math.max(low, 0) : low, high: (least + most) / 2 + reach};
}

/** @param {number} low @param {number} high */
function chooseTicks(low, high) {
    const unit = 10 ** Math.floor(Math.log10(Math.max((high - low) / 5, 1)));
    const step =
        [1, 2, 5, 10].map(factor => factor * unit).find(size => (high - low) / size <= 5) ?? unit;
    const ticks = [];
    for (let tick = Math.ceil(low / step); tick * step <= high; tick++)
        ticks.push(tick * step || 0);
    return ticks;
}

const tickFormat =
    new Intl.NumberFormat("en-US", {notation: "compact", maximumSignificantDigits: 4});

/**
 * A history may be older than its predicted cycles. Its instructions then show the shape of that
 * past, scaled to meet the first of `points`, with which they end.
 * @param {Track} track @param {Point[]} points @returns {Point[]}
 */
function scalePast(track, [first]) {
    if (!first) return [];
    const past = lineThrough(track.series.find(({count}) => count === "instruction"), first.batch)
                     .filter(point => point.batch <= first.batch);
    const joint = past.at(-1);
    return past.length > 1 && joint?.batch === first.batch && joint.value > 0n ?
        past.map(({batch, value}) => ({batch, value: value * first.value / joint.value})) :
        [];
}

/** @param {string[]} places */
function drawPast(places) {
    return [
        draw("path", {class: "past", d: `M${places.join("L")}`}),
        draw("text", {x: PLOT.left, y: PLOT.top - 4}, "dashed: earlier instructions, scaled")
    ];
}

class Chart {
    /** @param {Track[]} tracks those of one benchmark */
    constructor(tracks) {
        this.tracks = tracks;
        this.name = tracks[0].benchmark;
        this.figure = make("figure", {}, make("figcaption", {}, this.name));
        this.controls = make("div", {class: "controls"});
        this.plot = draw("svg", {
            class: "chart",
            tabindex: 0,
            role: "application",
            "aria-label": `Chart of ${
                this.name}. Arrows move, Enter picks a point, plus and minus zoom, Escape resets.`
        });
        this.cursorLine = draw("path", {class: "cursor"});
        this.brush = draw("rect", {class: "brush", y: PLOT.top, height: PLOT.bottom - PLOT.top});
        this.readout = make("p", {class: "readout", role: "status"});
        this.comparison = make("div", {class: "comparison"});
        this.isShown = false;
        this.phase = tracks[0].phase;
        this.count = "";
        /** @type {Point[]} */ this.points = [];
        /** @type {Point[]} */ this.visible = [];
        /** @type {Point[]} see scalePast */ this.past = [];
        /** @type {number[]} the first and last batch in view, or none */ this.zoom = [];
        /** @type {number[]} */ this.picks = [];
        /** a batch of the chosen line, or -1 for the latest */ this.lineBatch = -1;
        this.cursor = -1;
        this.dragStart = NaN;
    }

    get track() {
        return this.tracks.find(track => track.phase === this.phase) ?? this.tracks[0];
    }

    /** @returns {Series | undefined} */
    get series() {
        return this.track.series.find(series => series.count === this.count) ??
            this.track.series[0];
    }

    /** With 200 benchmarks, drawing those out of view would take seconds. */
    show() {
        if (!this.isShown) {
            this.figure.append(this.controls, this.plot, this.readout, this.comparison);
            this.listen();
        }
        this.isShown = true;
        this.points = lineThrough(this.series, this.lineBatch);
        this.past =
            this.series?.count === "predicted_cycles" ? scalePast(this.track, this.points) : [];
        this.writeControls();
        this.redraw();
    }

    /** @param {URLSearchParams} view */
    restore(view) {
        const batches = (/** @type {string} */ key) =>
            (view.get(key) ?? "")
                .split("-")
                .map(time => batchTimes.indexOf(Number(time || NaN)))
                .filter(batch => batch >= 0)
                .sort((a, b) => a - b);
        this.phase = view.get("phase") ?? "";
        this.count = view.get("count") ?? this.count;
        this.zoom = batches("zoom");
        this.picks = batches("pick");
        this.lineBatch = batches("line")[0] ?? this.picks.at(-1) ?? -1;
        this.show();
    }

    save() {
        const times = (/** @type {number[]} */ batches) =>
            batches.map(batch => batchTimes[batch]).join("-");
        changeAddress({
            step: "",
            chart: this.name,
            phase: this.track.phase,
            count: this.series?.count ?? "",
            zoom: times(this.zoom),
            pick: times(this.picks),
            line: this.series && this.series.lines.length > 1 ? times([this.points[0].batch]) : ""
        });
    }

    /** A line is known by its first batch. Two may have one name, so the menu has the date too. */
    makeLineMenu() {
        const lines = this.series?.lines ?? [];
        const menu = makeMenu(
            "Host or setup", lines.map(line => {
                const first = unpack(line.values)[0].batch;
                return [String(first), `${line.name}, from ${dateOf(first).slice(0, 10)}`];
            }),
            String(this.points[0]?.batch), batch => {
                [this.lineBatch, this.zoom] = [Number(batch), []];
                this.show();
                this.save();
            });
        menu.hidden = lines.length < 2;
        return menu;
    }

    writeControls() {
        const focused =
            [...this.controls.children].indexOf(/** @type {Element} */ (document.activeElement));
        const choose = (/** @type {"count" | "phase"} */ key) => (/** @type {string} */ value) => {
            this[key] = value;
            this.show();
            this.save();
        };
        const button =
            (/** @type {string} */ text, /** @type {string} */ label,
             /** @type {() => void} */ act) =>
                Object.assign(make("button", {"aria-label": label}, text), {onclick: act});
        const phases = makeMenu(
            "Phase", this.tracks.map(track => [track.phase, track.phase || "whole run"]),
            this.track.phase, choose("phase"));
        phases.hidden = this.tracks.length === 1;
        this.controls.replaceChildren(
            makeMenu(
                "Count",
                this.track.series.map(({count}) => [count, countTitles.get(count) ?? count]),
                this.series?.count ?? "", choose("count")),
            phases, this.makeLineMenu(), button("+", "Zoom in", () => this.zoomBy(0.5)),
            button("\u2212", "Zoom out", () => this.zoomBy(2)),
            button("Reset", "Reset", () => this.reset()));
        /** @type {HTMLElement | undefined} */ (this.controls.children[focused])?.focus();
    }

    /** @param {number} batch */
    xOf(batch) {
        const [first, last] = [this.firstInView, this.lastInView];
        const right = this.plot.getBoundingClientRect().width - PLOT.right;
        return last > first ?
            PLOT.left + 6 + (batch - first) / (last - first) * (right - PLOT.left - 6) :
            right;
    }

    get pastInView() {
        return this.zoom.length === 2 ? [] : this.past;
    }

    get firstInView() {
        return (this.pastInView[0] ?? this.visible[0]).batch;
    }

    /** A failure may come after the last point. */
    get lastInView() {
        return this.zoom.length === 2 ? this.visible[this.visible.length - 1].batch :
                                        this.track.last;
    }

    redraw() {
        const [first, last] = this.zoom.length === 2 ? this.zoom : [0, Infinity];
        this.visible = this.points.filter(point => point.batch >= first && point.batch <= last);
        if (this.visible.length === 0) [this.visible, this.zoom] = [this.points, []];
        if (this.visible.length === 0) {
            this.plot.replaceChildren();
            this.readout.replaceChildren("No run has given counts.");
            return;
        }
        const {low, high} = fitValues([...this.pastInView, ...this.visible]);
        const [start, end] = [this.firstInView, this.lastInView];
        const [left, right] = [this.xOf(start), this.xOf(end)];
        const x = (/** @type {number} */ batch) =>
            Math.round(left + (batch - start) / Math.max(end - start, 1) * (right - left));
        const y = (/** @type {number | bigint} */ value) =>
            PLOT.bottom - (Number(value) - low) / (high - low) * (PLOT.bottom - PLOT.top);
        const [pastPlaces, places] = [this.pastInView, this.visible].map(
            points => points.map(point => `${x(point.batch)} ${y(point.value).toFixed(1)}`));
        this.plot.replaceChildren(
            ...chooseTicks(low, high).flatMap(
                tick =>
                    [draw("path", {class: "grid", d: `M${PLOT.left} ${y(tick)}H${right}`}),
                     draw(
                         "text", {x: PLOT.left - 6, y: y(tick) + 4, "text-anchor": "end"},
                         tickFormat.format(tick))]),
            draw(
                "text", {x: PLOT.left, y: PLOT.height - 4},
                end > start ? dateOf(start).slice(0, 10) : ""),
            draw(
                "text", {x: right, y: PLOT.height - 4, "text-anchor": "end"},
                dateOf(end).slice(0, 10)),
            ...pastPlaces.length > 0 ? drawPast(pastPlaces) : [],
            draw("path", {class: "line", d: `M${places.join("L")}`}),
            draw(
                "path",
                {class: "dots", d: places.length <= MOST_DOTS ? `M${places.join("h0M")}h0` : ""}),
            ...this.drawMarks(x, y), this.cursorLine, this.brush);
        this.moveCursor(this.cursor < 0 ? Infinity : this.cursor, false);
        this.writeComparison();
    }

    /**
     * A step is a triangle that points its way, since colour alone does not reach everyone.
     * @param {(batch: number) => number} x @param {(value: bigint) => number} y
     */
    drawMarks(x, y) {
        const values = new Map(this.visible.map(point => [point.batch, point.value]));
        const marks = [];
        for (const [start, end, verdict] of this.series?.steps ?? []) {
            const value = values.get(end);
            const tip =
                (value ?? 0n) > (this.points.find(point => point.batch === start)?.value ?? 0n) ?
                -7 :
                7;
            if (value !== undefined)
                marks.push(draw("path", {
                    class: `step ${data.verdicts[verdict]}`,
                    d: `M${x(end)} ${y(value) + tip}l7 ${- 1.7 * tip}h-14z`
                }));
        }
        for (const {batch} of unpack(this.track.failures))
            if (batch >= this.firstInView && batch <= this.lastInView)
                marks.push(draw(
                    "path", {class: "failure", d: `M${x(batch) - 4} ${PLOT.bottom}l8 8m0-8l-8 8`},
                    draw("title", {}, `${dateOf(batch)}: failed`)));
        for (const batch of this.picks.filter(picked => values.has(picked)))
            marks.push(draw(
                "circle", {class: "pick", cx: x(batch), cy: y(values.get(batch) ?? 0n), r: 10}));
        return marks;
    }

    /** @param {number} batch @returns {number} the index in `visible` of the nearest point */
    nearest(batch) {
        const after = this.visible.findIndex(point => point.batch >= batch);
        if (after < 0) return this.visible.length - 1;
        return after > 0 &&
                batch - this.visible[after - 1].batch < this.visible[after].batch - batch ?
            after - 1 :
            after;
    }

    /** @param {number} batch @param {boolean} showsLine */
    moveCursor(batch, showsLine = true) {
        const point = this.visible[this.nearest(batch)];
        const earlier = this.points[this.points.indexOf(point) - 1];
        const change = earlier && earlier.value !== point.value ?
            ` (${percentText(earlier.value, point.value)})` :
            "";
        this.cursor = point.batch;
        this.cursorLine.setAttribute(
            "d", showsLine ? `M${this.xOf(point.batch)} ${PLOT.top}V${PLOT.bottom}` : "");
        this.readout.replaceChildren(
            make("b", {}, grouped(point.value)), change, make("br"), ...describeBatch(point.batch));
    }

    writeComparison() {
        if (this.picks.length < 2) {
            this.comparison.replaceChildren(make(
                "p", {class: "faint"},
                this.picks.length === 1 ? "Pick a second point to compare with." : ""));
            return;
        }
        const [first, second] = this.picks;
        const cell = (/** @type {string} */ text, /** @type {"td" | "th"} */ tag = "td") =>
            make(tag, {class: "number"}, text);
        const rows = this.track.series.flatMap(series => {
            const points = series.lines.flatMap(line => unpack(line.values));
            const [before, after] =
                this.picks.map(batch => points.find(point => point.batch === batch)?.value);
            return before === undefined || after === undefined ?
                [] :
                make(
                    "tr", {},
                    make("td", {class: "name"}, countTitles.get(series.count) ?? series.count),
                    cell(percentText(before, after)), cell(grouped(before)), cell(grouped(after)));
        });
        const step = `${batchTimes[second]} ${this.name}`;
        const hasDetails =
            this.series?.steps.some(([start, end]) => start === first && end === second) &&
            findStep(step);
        this.comparison.replaceChildren(
            make("p", {}, "Before: ", ...describeBatch(first)),
            make("p", {}, "After: ", ...describeBatch(second)),
            make(
                "div", {class: "wide"},
                make(
                    "table", {},
                    make(
                        "tr", {}, make("th", {}, "count"),
                        ...["change", "before", "after"].map(text => cell(text, "th"))),
                    ...rows)),
            hasDetails ? make(
                             "p", {},
                             make(
                                 "a", {href: `#${new URLSearchParams({step})}`},
                                 "Changed lines and flame graph of this step")) :
                         "");
    }

    /** A step's marker picks both of its sides at once. */
    pick() {
        const step =
            this.picks.length !== 1 && this.series?.steps.find(([, end]) => end === this.cursor);
        const isShown = step && String(this.picks) === String(step.slice(0, 2));
        if (step && !isShown)
            this.picks = step.slice(0, 2);
        else
            this.picks = this.picks.length === 1 ?
                [...new Set([this.picks[0], this.cursor])].sort((a, b) => a - b) :
                [this.cursor];
        this.update();
    }

    /** @param {number} factor of the number of points in view */
    zoomBy(factor) {
        const count = Math.max(Math.round(this.visible.length * factor), FEWEST_IN_VIEW);
        const middle = this.points.findIndex(point => point.batch === this.cursor);
        const start =
            Math.max(Math.min(middle - Math.floor(count / 2), this.points.length - count), 0);
        this.zoom = count < this.points.length ?
            [this.points[start].batch, this.points[start + count - 1].batch] :
            [];
        this.update();
    }

    reset() {
        [this.zoom, this.picks] = [[], []];
        this.update();
    }

    update() {
        this.redraw();
        this.save();
    }

    /** @param {number} offset in points; the view follows the cursor */
    stepCursor(offset) {
        const index = this.points.findIndex(point => point.batch === this.cursor);
        this.cursor =
            this.points[Math.max(Math.min(index + offset, this.points.length - 1), 0)].batch;
        if (!this.visible.some(point => point.batch === this.cursor)) this.zoomBy(1);
        this.moveCursor(this.cursor);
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
            Enter: () => this.pick(),
            " ": () => this.pick(),
            "+": () => this.zoomBy(0.5),
            "=": () => this.zoomBy(0.5),
            "-": () => this.zoomBy(2),
            Escape: () => this.reset(),
        };
        const action =
            event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
        if (action) event.preventDefault();
        action?.();
    }

    /** @param {number} x in the window */
    batchAt(x) {
        const [first, last] = [this.firstInView, this.lastInView];
        const share = (x - this.plot.getBoundingClientRect().left - this.xOf(first)) /
            Math.max(this.xOf(last) - this.xOf(first), 1);
        return this.visible[this.nearest(first + share * (last - first))].batch;
    }

    /** @param {PointerEvent} event */
    movePointer(event) {
        const width = Math.abs(event.clientX - this.dragStart) || 0;
        this.moveCursor(this.batchAt(event.clientX));
        this.brush.setAttribute(
            "x",
            String(
                Math.min(event.clientX, this.dragStart) - this.plot.getBoundingClientRect().left ||
                0));
        this.brush.setAttribute("width", String(width));
    }

    /** @param {PointerEvent} event */
    releasePointer(event) {
        const start = this.dragStart;
        this.dragStart = NaN;
        this.movePointer(event);
        if (Math.abs(event.clientX - start) < LEAST_DRAG) {
            this.pick();
        } else if (!isNaN(start) && this.batchAt(start) !== this.cursor) {
            this.zoom = [this.batchAt(start), this.cursor].sort((a, b) => a - b);
            this.update();
        }
    }

    listen() {
        /** @template {Event} E @param {(event: E) => void} act @returns {(event: E) => void} */
        const ifDrawn = act => event => this.visible.length > 0 ? act(event) : undefined;
        this.plot.onkeydown = ifDrawn(event => this.press(event));
        this.plot.onpointerdown =
            ifDrawn(event => this.dragStart = event.button === 0 ? event.clientX : NaN);
        this.plot.onpointermove = ifDrawn(event => this.movePointer(event));
        this.plot.onpointerup = ifDrawn(event => this.releasePointer(event));
        this.plot.onpointerleave = this.plot.onpointercancel = () => {
            this.dragStart = NaN;
            this.brush.setAttribute("width", "0");
        };
    }
}

/** @param {string} step */
function findStep(step) {
    return [...document.querySelectorAll("details")].find(details => details.dataset.step === step);
}
