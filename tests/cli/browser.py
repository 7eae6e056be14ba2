"""Drives headless Chromium with a real pointer and keyboard, over its debugging pipe."""
import base64
import json
import os
import select
import subprocess
import time
from pathlib import Path

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe""".split()
HELPERS = """const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(element => element.textContent);"""
ALT = 1


class Browser:
    def __init__(self, folder):
        words = ["chromium", *FLAGS, f"--user-data-dir={folder}"]
        words += ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={"PATH": os.environ["PATH"], "HOME": str(folder)},
        )
        self.unread, self.count, self.session, self.errors = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Runtime.enable")

    def close(self):
        message = {"id": 0, "method": "Browser.close"}
        self.process.communicate(json.dumps(message).encode() + b"\0", timeout=60)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium is silent"
            piece = self.process.stdout.read(1 << 20)
            assert piece, "Chromium has ended"
            self.unread += piece
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            if answer.get("method") == "Runtime.exceptionThrown":
                self.errors.append(answer["params"]["exceptionDetails"])
        assert "error" not in answer and not self.errors, (answer, self.errors)
        return answer["result"]

    def read(self, expression):
        """Its value in the page, where `all` and `texts` take a selector."""
        code = f"(async () => {{{HELPERS} return {expression};}})()"
        found = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def texts(self, selector):
        return self.read(f"texts({json.dumps(selector)})")

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while True:
            found = self.call("Runtime.evaluate", expression=f"Boolean({expression})")
            if found["result"].get("value") is True:
                return self.settle()
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)

    def settle(self):
        self.read("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def go(self, address):
        self.call("Page.navigate", url=address)
        self.wait_for("document.readyState === 'complete'")

    def open(self, path, view="", width=1280, height=800, scheme="light"):
        self.go("about:blank")
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.go(Path(path).absolute().as_uri() + view)

    def back(self):
        history = self.call("Page.getNavigationHistory")
        earlier = history["entries"][history["currentIndex"] - 1]
        self.call("Page.navigateToHistoryEntry", entryId=earlier["id"])
        address = json.dumps(earlier["url"])
        self.wait_for(f"location.href === {address} && document.readyState === 'complete'")

    def box(self, selector):
        """The edges in the window of the first element that matches."""
        return self.read(f"all({json.dumps(selector)})[0].getBoundingClientRect().toJSON()")

    def middle(self, selector):
        self.read(f"all({json.dumps(selector)})[0].scrollIntoView({{block: 'nearest'}})")
        self.settle()
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def hover(self, place):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=place[0], y=place[1])
        self.settle()

    def drag(self, start, end):
        for kind, (x, y) in ("Pressed", start), ("Moved", end), ("Released", end):
            event = {"x": x, "y": y, "button": "left", "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **event)
        self.settle()

    def click(self, target):
        """At a selector's middle, or at a place."""
        place = self.middle(target) if isinstance(target, str) else target
        self.drag(place, place)

    def press(self, *keys, modifiers=0):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)
        self.settle()

    def type(self, selector, text):
        self.read(f"all({json.dumps(selector)})[0].select()")
        self.read(f"all({json.dumps(selector)})[0].focus()")
        self.call("Input.insertText", text=text)
        self.settle()

    def choose(self, selector, text):
        """The option that starts with that text. A menu opens outside the page."""
        self.read(
            f"""(menu => {{
                const start = {json.dumps(text)};
                menu.selectedIndex = [...menu].findIndex(one => one.text.startsWith(start));
                menu.dispatchEvent(new Event('change'));
            }})(all({json.dumps(selector)})[0])"""
        )
        self.settle()

    def photograph(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
