"""The files that accuracy.py's projects read. Each comes from a fixed seed."""
import itertools
import json
import random
import string
from collections.abc import Callable
from pathlib import Path

GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
KANA = "あいうえおかきくけこさしすせそたちつてと"
EMOJI = "😀😁😂😃😄😅"


def pick_words(count: int, alphabets: tuple[str, ...] = (string.ascii_lowercase,)) -> list[str]:
    """As in a real language, a few words are common and most are rare."""
    chance = random.Random(1)
    vocabulary = [
        "".join(chance.choices(chance.choice(alphabets), k=chance.randint(2, 10)))
        for _ in range(20000)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return chance.choices(vocabulary, cum_weights=weights, k=count)


def as_lines(words: list[str]) -> str:
    return "".join(" ".join(words[at : at + 10]) + "\n" for at in range(0, len(words), 10))


def orders_as_json(count: int) -> str:
    chance, words = random.Random(2), pick_words(3000)
    orders = [
        {
            "id": number,
            "customer": chance.choice(words),
            "paid": chance.random() < 0.7,
            "weight": chance.randrange(10000) / 100,
            "note": " ".join(chance.choices(words, k=chance.randint(0, 8))),
            "items": [
                {"name": chance.choice(words), "cents": chance.randrange(10000)}
                for _ in range(chance.randint(1, 4))
            ],
        }
        for number in range(count)
    ]
    return json.dumps(orders, indent=1)


INPUTS: dict[str, Callable[[], str]] = {
    "short.txt": lambda: as_lines(pick_words(40_000)),
    "medium.txt": lambda: as_lines(pick_words(200_000)),
    "long.txt": lambda: as_lines(pick_words(600_000)),
    "huge.txt": lambda: as_lines(pick_words(3_000_000)),
    "languages.txt": lambda: as_lines(
        pick_words(200_000, (*[string.ascii_lowercase] * 3, GREEK, KANA, EMOJI))
    ),
    "orders.json": lambda: orders_as_json(1500),
}


def generate_input(name: str, folder: Path) -> Path:
    path = folder / name
    if not path.exists() or path.stat().st_mtime < Path(__file__).stat().st_mtime:
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = folder / "unfinished"
        unfinished.write_text(INPUTS[name](), encoding="utf-8")
        unfinished.replace(path)
    return path
