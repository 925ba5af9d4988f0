"""What the tests of the site's pages share."""

from base64 import b64decode

import numpy as np
from playwright.sync_api import expect

expect.set_options(timeout=120_000)

PHONE = {"width": 375, "height": 667}
DESKTOP = {"width": 1280, "height": 720}
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def cut_off(page, selector):
    """The text of each such element that sticks out sideways, or hides some of its content."""
    assert page.locator(selector).count()
    return page.eval_on_selector_all(
        f"html, {selector}",
        """(all) => all.filter((each) => {
          const { left, right } = each.getBoundingClientRect();
          return left < 0 || right > innerWidth || each.scrollWidth > each.clientWidth + 1;
        }).map((each) => each.textContent.slice(0, 80))""",
    )


def copied(page, button):
    """Presses a button that copies, and returns the clipboard's text."""
    page.evaluate("navigator.clipboard.writeText('')")
    button.click()
    while not (text := page.evaluate("navigator.clipboard.readText()")):
        assert "Could not" not in page.inner_text("main")
    return text


def lose_the_gpu(page):
    """The worker's device is destroyed when it is next given work."""
    page.workers[-1].evaluate(
        """() => {
          const { createCommandEncoder } = GPUDevice.prototype;
          GPUDevice.prototype.createCommandEncoder = function () {
            this.destroy();
            return createCommandEncoder.call(this);
          };
        }"""
    )


def press(page, name):
    page.locator("#try").get_by_role("button", name=name, exact=True).click()


def text_of(page):
    return page.get_by_role("textbox", name="Program")


def run(page, source):
    """Runs a program in the editor, to its end."""
    text_of(page).fill(source)
    press(page, "Run")
    expect(page.locator("#stop")).to_be_disabled()


def pixels_of(picture):
    """The RGBA bytes of a canvas or an image."""
    height, width, data = picture.evaluate(
        """async (picture) => {
          await picture.decode?.();
          const bitmap = await createImageBitmap(picture);
          const { width, height } = bitmap;
          const context = new OffscreenCanvas(width, height).getContext("2d");
          context.drawImage(bitmap, 0, 0);
          const { buffer } = context.getImageData(0, 0, width, height).data;
          return [height, width, new Uint8Array(buffer).toBase64()];
        }"""
    )
    return np.frombuffer(b64decode(data), np.uint8).reshape(height, width, 4)
