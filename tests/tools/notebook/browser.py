"""A notebook and its inspectors in a browser, as a user handles them."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.tools.notebook.jupyter import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


class Notebook:
    """An open notebook with a kernel."""

    def __init__(self, page):
        self.page = page
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.isReady")

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run(self, code, wait=True):
        """Run code in the first cell, in place of what it held."""
        script = (
            "code => jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel.setSource(code)"
        )
        self.page.evaluate(script, code)
        if wait:
            self.command("notebook:run-all-cells")
        else:
            self.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")

    def inspect(self, code):
        self.run(code)
        inspector = Inspector(self.page)
        inspector.settle()
        return inspector


class Inspector:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".gi-root")
        self.screen = self.root.locator(".gi-screen")

    def settle(self):
        expect(self.root).to_have_attribute("aria-busy", "false")

    def pixels(self, canvas=".gi-picture"):
        self.settle()
        url = self.root.locator(canvas).evaluate("canvas => canvas.toDataURL()")
        return decode(base64.b64decode(url.partition(",")[2]))

    def text(self, selector):
        self.settle()
        return self.root.locator(selector).inner_text()

    def control(self, key):
        return self.root.locator(f'[data-key="{key}"]')

    def press(self, name, within=None):
        scope = self.control(within) if within else self.root
        scope.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def toggle(self, key):
        self.control(key).locator("input").click()
        self.settle()

    def set(self, label, value):
        self.root.get_by_role("slider", name=label, exact=True).fill(str(value))
        self.settle()

    def slide(self, label, share):
        """Pull a slider with the mouse from its middle to a share of its length."""
        slider = self.root.get_by_role("slider", name=label, exact=True)
        self._pull(slider, (0.5, 0.5), (share, 0.5))

    def click(self, x, y):
        self.drag((x, y), (x, y))

    def drag(self, start, end):
        """Drag between the middles of two of the screen's pixels."""
        self._pull(self.screen, *(((x + 0.5) / 240, (y + 0.5) / 160) for x, y in (start, end)))

    def _pull(self, element, start, end):
        element.scroll_into_view_if_needed()
        box, mouse = element.bounding_box(), self.page.mouse
        start, end = (
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
        )
        mouse.move(*start)
        mouse.down()
        if end != start:
            mouse.move(*end, steps=4)
        mouse.up()
        self.settle()
