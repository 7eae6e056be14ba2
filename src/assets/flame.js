// Adds zoom and search to a flame graph. Each frame is an svg element, in depth-first order.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const NARROWEST_LABEL = 1;

/**
 * @typedef {object} Frame
 * @property {SVGElement} element
 * @property {string} name
 * @property {string} details
 * @property {number} start in percent of the whole, like `width`
 * @property {number} width
 * @property {number} top
 * @property {Frame | undefined} parent
 * @property {Frame[]} children
 */

/** @type {Frame[]} */
const allFrames = [];
for (const element of document.querySelectorAll("svg")) {
    if (element.parentElement?.id !== "frames") {
        continue;
    }
    const lines = (element.firstChild?.textContent ?? "").split("\n");
    /** @type {Frame} */
    const frame = {
        element,
        name: lines[0],
        details: lines.filter(Boolean).join("  ·  "),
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

const holder = add(document.documentElement, SVG, "foreignObject", {
    y: 52,
    width: "100%",
    height: 40,
});
const controls = add(holder, HTML, "div", {id: "controls"});
const search = /** @type {HTMLInputElement} */ (add(controls, HTML, "input", {
    type: "search",
    placeholder: "Search names",
    "aria-label": "Search names",
}));
const reset = add(controls, HTML, "button", {type: "button"});
const matched = add(controls, HTML, "b", {id: "matched", role: "status"});
const details = add(controls, HTML, "span", {id: "details", role: "status"});
reset.textContent = "Reset zoom";
details.textContent = "Click a frame to zoom, or use the arrow keys.";

let chosen = allFrames[0];

/**
 * @param {Frame} frame
 * @param {number} start
 * @param {number} width
 */
function place(frame, start, width) {
    const element = frame.element;
    element.setAttribute("x", `${start}%`);
    element.setAttribute("width", `${width}%`);
    if (width >= NARROWEST_LABEL && !element.querySelector("text")) {
        const label = frame.name.replace(/^(?:[A-Za-z_]\w*\\(?!x\d))+/, "");
        add(element, SVG, "text", {x: 4, y: 13}).textContent = label;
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
    details.textContent = target.details;
}

// A match within another match is not counted twice.
function find() {
    const wanted = search.value.toLowerCase();
    const covered = new Set();
    let share = 0;
    for (const frame of allFrames) {
        const matches =
            Boolean(wanted && frame.parent) && frame.name.toLowerCase().includes(wanted);
        frame.element.classList.toggle("found", matches);
        if (matches && !covered.has(frame.parent)) {
            share += frame.width;
        }
        if (matches || covered.has(frame.parent)) {
            covered.add(frame);
        }
    }
    matched.textContent = wanted ? `${share.toFixed(2)}% matched` : "";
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
        details.textContent = frame.details;
    }
});
document.addEventListener("keydown", (event) => {
    const frame = event.target === search ? undefined : neighbour(event.key);
    if (frame) {
        event.preventDefault();
        zoom(frame);
    }
});
search.addEventListener("input", find);
reset.addEventListener("click", () => zoom(allFrames[0]));
