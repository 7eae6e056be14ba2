// Draws one line of a chart with its axes and marks, and finds what lies under the pointer.
"use strict";

const PLOT = {
    left: 66,
    right: 14,
    steps: 12,
    top: 28,
    bottom: 194,
    height: 220
};
const MOST_DOTS = 80;
const STEP_REACH = 14;
const DATE_ROOM = 96;
const [DAY, GAP_FACTOR, MOST_GAPS] = [86400, 4, 5];

/**
 * @typedef {object} Trace what a plot shows
 * @property {string} count
 * @property {Point[]} points
 * @property {Point[]} past drawn dashed
 * @property {Point[]} failures
 * @property {number[]} stops the batches of the points and failures, in order
 * @property {{start: number, end: number, verdict: string, isRise: boolean}[]} steps
 * @property {number} wholeFrom as in `Line`
 */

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
 * Batches are evenly spaced, so a long time without one must be marked.
 * @param {number[]} batches
 * @returns {{start: number, end: number, seconds: number}[]}
 */
function findGaps(batches) {
    const pauses = batches.slice(1).map(
        (end, i) => ({start: batches[i], end, seconds: batchDates[end] - batchDates[batches[i]]}));
    pauses.sort((a, b) => b.seconds - a.seconds);
    const usual = pauses[Math.floor(pauses.length / 2)]?.seconds ?? 0;
    return pauses.slice(0, MOST_GAPS)
        .filter(({seconds}) => seconds > Math.max(GAP_FACTOR * usual, 2 * DAY));
}

class Plot {
    /** @param {Trace} trace with a stop at least @param {number[]} zoom @param {number} width */
    constructor(trace, zoom, width) {
        const within = (/** @type {number} */ batch) => batch >= zoom[0] && batch <= zoom[1];
        const isZoomed = trace.stops.some(within);
        this.trace = trace;
        this.stops = isZoomed ? trace.stops.filter(within) : trace.stops;
        this.past = isZoomed ? [] : trace.past;
        this.first = Math.min(this.past[0]?.batch ?? Infinity, this.stops[0]);
        this.last = this.stops[this.stops.length - 1];
        this.points = trace.points.filter(({batch}) => this.has(batch));
        this.steps = trace.steps.filter(({end}) => this.has(end));
        this.right = width - PLOT.right;
        this.range = this.points.length > 0 ? fitValues([...this.past, ...this.points]) : undefined;
    }

    /** @param {number} batch */
    has(batch) {
        return batch >= this.first && batch <= this.last;
    }

    /** @param {number} batch */
    x(batch) {
        const share = this.last > this.first ? (batch - this.first) / (this.last - this.first) : 1;
        return Math.round(PLOT.left + 6 + share * (this.right - PLOT.left - 6));
    }

    /** @param {number | bigint} value */
    y(value) {
        const {low, high} = this.range ?? {low: 0, high: 1};
        return PLOT.bottom - (Number(value) - low) / (high - low) * (PLOT.bottom - PLOT.top);
    }

    /** @param {number} x */
    stopAt(x) {
        return this.stops.reduce(
            (best, batch) =>
                Math.abs(this.x(batch) - x) <= Math.abs(this.x(best) - x) ? batch : best);
    }

    /**
     * The step whose triangle is there.
     * @param {number} x
     * @param {number} y
     */
    stepAt(x, y) {
        const distance = (/** @type {{end: number}} */ step) => Math.abs(this.x(step.end) - x);
        return this.steps.filter(step => y < PLOT.top - 2 && distance(step) <= STEP_REACH)
            .sort((a, b) => distance(a) - distance(b))
            .at(0);
    }

    drawValues() {
        return (this.range ? chooseTicks(this.range.low, this.range.high) : [])
            .flatMap(
                tick =>
                    [draw(
                         "path", {class: "grid", d: `M${PLOT.left} ${this.y(tick)}H${this.right}`}),
                     draw(
                         "text", {x: PLOT.left - 6, y: this.y(tick) + 4, "text-anchor": "end"},
                         withUnit(this.trace.count, tick) || tickFormat.format(tick))]);
    }

    /** As many as fit, from the latest back. Within two days they have the hour. */
    drawDates() {
        const isShort =
            batchDates[this.last] - batchDates[this.first] < 2 * DAY && this.last > this.first;
        const marks = [];
        for (let batch = this.last, free = Infinity; batch >= this.first; batch--) {
            const x = this.x(batch);
            if (x > free) continue;
            const middle = Math.min(x, this.right - 24);
            free = middle - DATE_ROOM;
            marks.push(
                draw("path", {class: "tick", d: `M${x} ${PLOT.bottom}v8`}),
                draw(
                    "text", {class: "date", x: middle, y: PLOT.height - 4, "text-anchor": "middle"},
                    isShort ? dateOf(batch).slice(5, 16) : dateOf(batch).slice(0, 10)));
        }
        return marks;
    }

    /** A batch that thinning left out is no gap. */
    drawGaps() {
        const batches = [];
        const wholeFrom = this.past.length > 0 ? Math.max(this.stops[0], this.trace.wholeFrom) :
                                                 this.trace.wholeFrom;
        for (let batch = this.first; batch < wholeFrom && batch <= this.last; batch++)
            batches.push(batch);
        const labelled = /** @type {number[]} */ ([]);
        return findGaps([...batches, ...this.stops.filter(batch => batch >= wholeFrom)])
            .flatMap(gap => {
                const [left, right] = [this.x(gap.start), this.x(gap.end)];
                const middle = Math.min((left + right) / 2, this.right - 36);
                const band = draw("rect", {
                    class: "gap",
                    x: left,
                    width: Math.max(right - left, 2),
                    y: PLOT.top,
                    height: PLOT.bottom - PLOT.top
                });
                if (labelled.some(other => Math.abs(other - middle) < DATE_ROOM)) return band;
                labelled.push(middle);
                return [
                    band,
                    draw(
                        "text",
                        {class: "pause", x: middle, y: PLOT.top + 44, "text-anchor": "middle"},
                        `${Math.round(gap.seconds / DAY)}-day gap`)
                ];
            });
    }

    /** @param {string} name @param {Point[]} points @param {string} joint */
    drawPath(name, points, joint) {
        const places =
            points.map(({batch, value}) => `${this.x(batch)} ${this.y(value).toFixed(1)}`);
        return places.length > 0 ?
            [draw(
                "path", {class: name, d: `M${places.join(joint)}${name === "dots" ? "h0" : ""}`})] :
            [];
    }

    /** A step is a triangle that points its way, since colour alone does not reach everyone. */
    drawSteps() {
        return this.steps.flatMap(({end, verdict, isRise}) => {
            const tip = isRise ? -7 : 7;
            return [
                draw(
                    "path",
                    {class: `guide ${verdict}`, d: `M${this.x(end)} ${PLOT.steps}V${PLOT.bottom}`}),
                draw("path", {
                    class: `step ${verdict}`,
                    d: `M${this.x(end)} ${PLOT.steps + tip}l8 ${- 2 * tip}h-16z`
                })
            ];
        });
    }

    /** @param {number[]} picks */
    draw(picks) {
        return [
            ...this.drawGaps(), ...this.drawValues(), ...this.drawDates(), ...this.drawSteps(),
            ...this.drawPath("past", this.past, "L"), ...this.drawPath("line", this.points, "L"),
            ...this.drawPath("dots", this.points.length <= MOST_DOTS ? this.points : [], "h0M"),
            ...this.trace.failures.filter(({batch}) => this.has(batch))
                .map(({batch}) => draw("path", {
                         class: "failure",
                         d: `M${this.x(batch) - 5} ${PLOT.bottom - 5}l10 10m0-10l-10 10`
                     })),
            ...this.points.filter(({batch}) => picks.includes(batch))
                .map(
                    ({batch, value}) => draw(
                        "circle", {class: "pick", cx: this.x(batch), cy: this.y(value), r: 10}))
        ];
    }
}
