"""Each way to reach spin takes another number of thousands of steps."""
import asyncio
import itertools
import os
import sys
import threading
import zlib


def spin(thousands):
    for _ in itertools.repeat(None, 1000 * thousands):
        pass


class Größe:
    def __init__(self):
        spin(11)

    def __del__(self):
        spin(12)

    def nested(self):
        def inner():
            spin(13)

        inner()


def inner_generator():
    for _ in range(2):
        spin(7)
        yield


def outer_generator():
    yield from inner_generator()


async def awaiting():
    for _ in range(3):
        await asyncio.sleep(0)
        spin(5)


def throw():
    raise KeyError


def catch():
    try:
        sorted([1], key=lambda _: throw())
    except KeyError:
        spin(16)


def worker():
    spin(17)


def child():
    if os.fork() == 0:
        spin(18)
        os._exit(0)
    os.wait()


def down(depth):
    return down(depth - 1) if depth else spin(19)


def garbage():
    for _ in range(20000):
        ring = []
        ring.append(ring)  # the garbage


def lines():
    data = bytes(range(256)) * 400
    for _ in range(9999):
        total = 0  # the cheap line
        total += data.count(b"x", 0, 999) + 3 ** (99 + total)  # the dear line
    zlib.compress(data)  # the extension


def main():
    for _ in range(10):  # Python speeds up a function that it has run a few times.
        spin(0)
    Größe().nested()
    for _ in outer_generator():
        pass
    asyncio.run(awaiting())
    catch()
    child()
    thread = threading.Thread(target=worker)
    thread.start()
    thread.join()
    sys.setrecursionlimit(9999)
    down(3)
    garbage()
    lines()
    spin(100)


main()
