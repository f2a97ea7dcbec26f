"""Drives a headless Chromium with real mouse and key events, through its DevTools protocol."""

import base64
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9}
KEY_CODES.update(ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40)
SHIFT = 8
ROW = 18


class Browser:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(dir=".")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        flags += "--disable-background-networking --disable-component-update "
        flags += "--remote-debugging-pipe" + (" --no-sandbox" if os.geteuid() == 0 else "")
        # Chromium reads commands from descriptor 3, and answers on descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", f'exec chromium {flags} --user-data-dir="$0" about:blank 3<&0 4>&1 1>&2']
            + [os.path.abspath(self.folder.name)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread = b""
        self.calls = 0
        self.session = {}
        self.errors = []
        self.requests = []
        target = self.call("Target.createTarget", url="about:blank")
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite"])
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network"):
            self.call(domain + ".enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            if not more:
                raise EOFError("Chromium has ended")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            event, details = message.get("method"), message.get("params")
            if event == "Network.requestWillBeSent":
                self.requests.append(details["request"]["url"])
            elif event == "Runtime.exceptionThrown" or (
                event == "Log.entryAdded" and details["entry"]["level"] == "error"
            ):
                self.errors.append(details)
        if "error" in message:
            raise ConnectionError(f"{method}: {message['error']}")
        return message["result"]

    def value(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def wait_for(self, condition):
        """The test's own timeout ends a wait that is in vain."""
        while True:
            try:
                if self.value(condition):
                    return self.settle()
            except ConnectionError:  # the page was being replaced
                pass
            time.sleep(0.02)

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def load(self, method, **params):
        self.value("window.isOld = true")
        self.call(method, **params)
        self.wait_for("!window.isOld && document.readyState === 'complete'")

    def open(self, page, fragment="", width=1000, height=700):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        # The query makes it another page than the one before, even if only the fragment differs.
        self.load("Page.navigate", url=f"{Path(page).resolve().as_uri()}?{self.calls}{fragment}")

    def reload(self):
        self.load("Page.reload")

    def back(self):
        self.value("new Promise(done => { onpopstate = () => done(); history.back(); })")
        self.settle()

    def of(self, selector, expression):
        return self.value(f"document.querySelector({json.dumps(selector)}).{expression}")

    def text(self, selector):
        return self.of(selector, "innerText").strip()

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(found + ".map(each => each.innerText.trim())")

    def place(self, selector, across=0.5):
        self.of(selector, "scrollIntoView({block: 'nearest'})")
        self.settle()
        box = self.of(selector, "getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}

    def mouse(self, action, place, **more):
        self.call("Input.dispatchMouseEvent", type="mouse" + action, **place, **more)

    def drag(self, start, end, **more):
        self.mouse("Pressed", start, button="left", clickCount=1, **more)
        if end != start:
            self.mouse("Moved", end, button="left")
        self.mouse("Released", end, button="left", clickCount=1, **more)
        self.settle()

    def click(self, selector):
        place = self.place(selector)
        self.drag(place, place)

    def press(self, *keys, modifiers=0):
        for key in keys:
            event = {"key": key, "modifiers": modifiers}
            event["windowsVirtualKeyCode"] = KEY_CODES.get(key, 0)
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def choose(self, selector, value):
        self.of(selector, f"value = {json.dumps(value)}")
        self.of(selector, "dispatchEvent(new Event('change'))")

    def search(self, text):
        self.of("#search", "select()")
        self.call("Input.insertText", text=text)
        return self.text("#matched")

    def frame(self, across, row):
        """The place of a box. Rows count from the top of what is in view."""
        x = self.place("#graph", across)["x"]
        return {"x": x, "y": self.of("#graph", "getBoundingClientRect().y") + ROW * (row + 0.5)}

    def click_frame(self, across, row, **more):
        place = self.frame(across, row)
        self.drag(place, place, **more)

    def hover(self, place):
        self.mouse("Moved", place)
        self.settle()
        return self.texts("#tooltip:not([hidden]) div")

    def colour(self, across, row, down=1):
        x = across * self.of("#graph", "width")
        pixel = f"getImageData({x}, {ROW * row + down}, 1, 1)"
        return self.of("#graph", f"getContext('2d').{pixel}.data.slice(0, 3).join(', ')")

    def accessible(self, role):
        """The nodes of that role, as a screen reader gets them."""
        nodes = self.call("Accessibility.getFullAXTree")["nodes"]
        return [node for node in nodes if node.get("role", {}).get("value") == role]

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


class PageTest(unittest.TestCase):
    """The tests of a class share a browser, since starting one takes longer than they do."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        errors, self.page.errors = self.page.errors, []
        self.assertEqual(errors, [])
        self.assertEqual([url for url in self.page.requests if ".html?" not in url], [])

    def assert_fits(self, width):
        self.assertLessEqual(self.page.of("html", "scrollWidth"), width)
