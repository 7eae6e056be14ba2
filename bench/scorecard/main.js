// Parses a program with Acorn.
const acorn = require('/usr/share/nodejs/acorn');

const ROUNDS = 100;

/* unused code */

const text = 'function f(a, b) { for (const x of a) b.push({x, y: `${x}`}); return b; }'.repeat(4);
let size = 0;
for (let round = 0; round < ROUNDS; round++) {
    size += acorn.parse(text, {ecmaVersion: 2020}).body.length;
}
console.log(size);
