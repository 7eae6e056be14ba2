// Adds zoom and search to a flame graph. Each frame is an svg element, in depth-first order.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const LONGEST_NAME = 80;
const [NARROWEST_LABEL, LETTER_WIDTH, ROW_HEIGHT, FOOT_HEIGHT] = [14, 6.6, 18, 12];

/**
 * @typedef {object} Data
 * @property {number[]} nodes for each, depth-first: its depth, function, and totals on both sides
 * @property {boolean} hasAllNodes
 * @property {boolean} hasTwoSides
 * @property {number[]} totals
 * @property {Record<string, string[]>} functions each one's whole name, its name with one scope
 *     and with none, and its total and self costs on both sides
 *
 * @typedef {object} Frame
 * @property {SVGElement} element
 * @property {string} function
 * @property {number} start in percent of the whole, like `width`
 * @property {number} width
 * @property {number} top
 * @property {Frame | undefined} parent
 * @property {Frame[]} children
 */

/** @param {string} id */
function byId(id) {
    return /** @type {Element} */ (document.getElementById(id));
}

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @type {Frame[]} */
const allFrames = [];
for (const element of byId("frames").querySelectorAll("svg")) {
    /** @type {Frame} */
    const frame = {
        element,
        function: element.dataset.function ?? "",
        start: parseFloat(element.getAttribute("x") ?? ""),
        width: parseFloat(element.getAttribute("width") ?? ""),
        top: Number(element.getAttribute("y")),
        parent: allFrames.at(-1),
        children: [],
    };
    while (frame.parent && frame.parent.top >= frame.top) {
        frame.parent = frame.parent.parent;
    }
    frame.parent?.children.push(frame);
    allFrames.push(frame);
}
/** @type {Map<Element | null, Frame>} */
const frameByElement = new Map(allFrames.map((frame) => [frame.element, frame]));

/** @param {Event} event */
function frameOf(event) {
    return event.target instanceof Element && frameByElement.get(event.target.closest("svg"));
}

/**
 * @param {Element} parent
 * @param {string} namespace
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function add(parent, namespace, name, attributes) {
    const element = document.createElementNS(namespace, name);
    for (const [key, value] of Object.entries(attributes)) {
        element.setAttribute(key, String(value));
    }
    return parent.appendChild(element);
}

// The head becomes HTML, which wraps. The bar under it stays in view.
const root = document.documentElement;
const introHolder = add(root, SVG, "foreignObject", {width: "100%"});
const intro = add(introHolder, HTML, "div", {id: "intro"});
const barHolder = add(root, SVG, "foreignObject", {width: "100%"});
const bar = add(barHolder, HTML, "div", {id: "bar"});
const controls = add(bar, HTML, "div", {id: "controls"});
const search = /** @type {HTMLInputElement} */ (add(controls, HTML, "input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search names",
    autocomplete: "off",
}));
const reset = add(controls, HTML, "button", {type: "button"});
const matched = add(controls, HTML, "b", {id: "matched", role: "status"});
const details = add(bar, HTML, "div", {id: "details", role: "status"});
reset.textContent = "Reset";

let chosen = allFrames[0];
let rootWidth = 0;

function moveHead() {
    for (const text of byId("head").querySelectorAll("text")) {
        const key = text.dataset.function;
        const line =
            add(intro, HTML, key ? "button" : "div", {class: text.getAttribute("class") ?? ""});
        line.textContent = text.lastChild?.textContent ?? "";
        if (key) {
            line.setAttribute(
                "style", `border-color: ${text.firstElementChild?.getAttribute("fill")}`);
            line.addEventListener("click", () => {
                search.value = "";
                mark([key]);
                details.textContent = `${describeFunction(key)}\n${data.functions[key][0]}`;
            });
        }
    }
    byId("head").remove();
}

/** @param {Element} element */
function heightOf(element) {
    return Math.ceil(element.getBoundingClientRect().height);
}

function placeBar() {
    barHolder.setAttribute("y", String(Math.max(heightOf(intro), Math.floor(scrollY))));
}

/** A page that has the graph in a frame is told its height. */
function layOut() {
    rootWidth = root.getBoundingClientRect().width;
    const top = heightOf(intro) + heightOf(bar);
    const height = top + allFrames.reduce((most, frame) => Math.max(most, frame.top), 0) +
        ROW_HEIGHT + FOOT_HEIGHT;
    introHolder.setAttribute("height", String(heightOf(intro)));
    barHolder.setAttribute("height", String(heightOf(bar)));
    byId("frames").setAttribute("transform", `translate(0 ${top})`);
    root.setAttribute("height", String(height));
    placeBar();
    zoom(chosen);
    parent.postMessage(height, "*");
}

/** @param {number} cost @param {number} side */
function share(cost, side) {
    return `${(100 * cost / Math.max(data.totals[side], 1)).toFixed(2)}%`;
}

/**
 * Its costs as `top` has them.
 * @param {string} key
 */
function describeFunction(key) {
    const costs = data.functions[key][3].split(" ").map(BigInt);
    const describe = (/** @type {bigint[]} */[before, after]) => data.hasTwoSides ?
        `${before.toLocaleString("en-US")} → ${after.toLocaleString("en-US")}` :
        `${after.toLocaleString("en-US")} (${share(Number(after), 1)})`;
    return `in all stacks: total ${describe(costs)}  ·  self ${describe(costs.slice(2))}`;
}

/**
 * The whole name comes last, as it may fill a screen.
 * @param {Frame} frame
 */
function showDetails(frame) {
    const [shortName, place, total, self] =
        (frame.element.firstChild?.textContent ?? "").split("\n");
    const [name, scoped] = data.functions[frame.function];
    details.textContent = [
        [shortName.length > LONGEST_NAME ? scoped : shortName, place].filter(Boolean).join("  ·  "),
        `${total}  ·  ${self}`,
        frame.parent ? describeFunction(frame.function) :
                       "Click a frame to zoom, or use the arrow keys.",
        name === shortName && name.length <= LONGEST_NAME ? "" : name,
    ].filter(Boolean).join("\n");
}

/**
 * A label loses its scope before it loses any of the function.
 * @param {Frame} frame
 * @param {number} start
 * @param {number} width
 */
function place(frame, start, width) {
    const element = frame.element;
    const pixels = width / 100 * rootWidth;
    element.setAttribute("x", `${start}%`);
    element.setAttribute("width", `${width}%`);
    element.classList.toggle("thin", pixels < NARROWEST_LABEL);
    if (pixels >= NARROWEST_LABEL) {
        const [, scoped, bare] = data.functions[frame.function];
        const label = element.querySelector("text") ?? add(element, SVG, "text", {x: 4, y: 13});
        const note = element.classList.contains("new") ? " (new)" : "";
        label.textContent =
            ((scoped + note).length * LETTER_WIDTH + 4 <= pixels ? scoped : bare) + note;
    }
}

/** @param {Frame} target */
function zoom(target) {
    const above = new Set();
    for (let frame = target.parent; frame; frame = frame.parent) {
        above.add(frame);
    }
    const within = new Set([target]);
    const scale = 100 / target.width;
    for (const frame of allFrames) {
        if (frame.parent && within.has(frame.parent)) {
            within.add(frame);
        }
        if (within.has(frame)) {
            place(frame, (frame.start - target.start) * scale, frame.width * scale);
        } else if (above.has(frame)) {
            place(frame, 0, 100);
        }
        frame.element.style.display = within.has(frame) || above.has(frame) ? "" : "none";
        frame.element.classList.toggle("above", above.has(frame));
        frame.element.classList.toggle("chosen", frame === target && Boolean(target.parent));
    }
    chosen = target;
    showDetails(target);
}

/**
 * Frames that are not drawn count too, and a match within another match counts once.
 * @param {Set<string>} keys
 * @param {number} side
 */
function sumMatches(keys, side) {
    let [sum, matchDepth] = [0, Infinity];
    for (let i = 0; i < data.nodes.length; i += 4) {
        if (data.nodes[i] <= matchDepth) {
            const matches = keys.has(String(data.nodes[i + 1]));
            matchDepth = matches ? data.nodes[i] : Infinity;
            sum += matches ? data.nodes[i + 2 + side] : 0;
        }
    }
    return [...keys].reduce(
        (most, key) => Math.max(most, Number(data.functions[key][3].split(" ")[side])), sum);
}

/** @param {string[]} functions */
function mark(functions) {
    const keys = new Set(functions);
    for (const frame of allFrames) {
        frame.element.classList.toggle("found", keys.has(frame.function));
    }
    const shares =
        (data.hasTwoSides ? [0, 1] : [1]).map((side) => share(sumMatches(keys, side), side));
    matched.textContent = keys.size > 0 || search.value ?
        `${data.hasAllNodes ? "" : "at least "}${shares.join(" → ")} matched` :
        "";
}

function find() {
    const wanted = search.value.toLowerCase();
    mark(Object.keys(data.functions)
             .filter(
                 (key) => wanted && key !== "0" &&
                     data.functions[key].slice(0, 2).some(
                         (name) => name.toLowerCase().includes(wanted))));
}

/** @param {Frame} frame */
function reveal(frame) {
    const {top, bottom} =
        /** @type {Element} */ (frame.element.querySelector("rect")).getBoundingClientRect();
    scrollBy(0, Math.min(top - heightOf(bar), 0) + Math.max(bottom - innerHeight, 0));
}

/** @param {string} key */
function neighbour(key) {
    const siblings = chosen.parent?.children ?? [];
    const index = siblings.indexOf(chosen);
    return {
        ArrowUp: chosen.parent,
        ArrowDown: [...chosen.children].sort((a, b) => b.width - a.width)[0],
        ArrowLeft: siblings[index - 1],
        ArrowRight: siblings[index + 1],
        Escape: allFrames[0],
    }[key];
}

document.addEventListener("click", (event) => {
    const frame = frameOf(event);
    if (frame) {
        zoom(frame);
    }
});
document.addEventListener("pointerover", (event) => {
    const frame = frameOf(event);
    if (frame) {
        showDetails(frame);
    }
});
document.addEventListener("keydown", (event) => {
    const isOurs = event.target !== search && !(event.altKey || event.ctrlKey || event.metaKey);
    const frame = isOurs ? neighbour(event.key) : undefined;
    if (frame) {
        event.preventDefault();
        zoom(frame);
        reveal(frame);
    }
});
search.addEventListener("input", find);
reset.addEventListener("click", () => zoom(allFrames[0]));
addEventListener("scroll", placeBar);
addEventListener("resize", layOut);
moveHead();
layOut();
