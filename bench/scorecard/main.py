"""Compares texts with copies of difflib and textwrap, which lie beside it."""
import difflib
import textwrap

ROUNDS = 100

# unused code

text = "the quick brown fox jumps over the lazy dog " * 4
size = 0
for _ in range(ROUNDS):
    size += len(list(difflib.unified_diff(textwrap.wrap(text, 30), textwrap.wrap(text, 40))))
print(size)
