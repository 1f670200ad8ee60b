"""The workbench as its user feels it: from a key or a click to the frame that shows the result."""

from collections.abc import Iterator

import numpy as np

from benchmarks.cases import enciphered, real
from benchmarks.tasks import Setup

# Times the next event of a kind, up to the first frame after a selector matches.
_TIMER = """([type, selector]) => {
  window.timed = new Promise((resolve) => addEventListener(type, (event) => {
    const look = () => requestAnimationFrame(() =>
      document.querySelector(selector) ? setTimeout(() => resolve(performance.now() - event.timeStamp)) : look());
    look();
  }, { once: true, capture: true }));
}"""


def report(setup: Setup) -> Iterator[str]:
    from benchmarks.browser import FINISHED, chromium, serving

    yield "| action | target | median | slowest |\n" + "|---" * 4 + "|"
    with serving() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(address)

        def timed(key: str, selector: str) -> float:
            page.evaluate(_TIMER, ["keydown", selector])
            page.keyboard.press(key)
            milliseconds = page.evaluate("window.timed")
            page.wait_for_timeout(250)
            return milliseconds

        def row(label: str, target: str, times: list[float]) -> str:
            return f"| {label} | {target} | {np.median(times):,.0f} ms | {max(times):,.0f} ms |"

        def edits(name: str) -> Iterator[str]:
            page.click('[data-position="0"]')
            locks = [timed(letter, f'[data-position="{i}"] > .locked') for i, letter in enumerate("quickbrownfox")]
            yield row(f"{name}: type a letter", "50 ms", locks)
            yield row(f"{name}: Page Down", "", [timed("PageDown", ".cursor") for _ in range(10)])
            yield row(f"{name}: the likeliest letters", "", [timed("]", "#letters:not([inert])") for _ in range(10)])

        times = []
        for seed, plain in enumerate(setup.passages(100, 40, True)):
            page.fill("#text", enciphered(plain, "simple", seed).text)
            page.focus("#solve")
            times.append(timed("Enter", FINISHED))
        yield row("solve a cryptogram of 100 letters, with no options", "300 ms", times[2:])
        yield from edits("a cryptogram")
        copiale = real(setup.data)["copiale-full"].text.encode()
        page.set_input_files("#file", {"name": "copiale.txt", "mimeType": "text/plain", "buffer": copiale})
        page.wait_for_selector("#reading:has-text('names')")
        page.select_option("#lang", "de")
        page.keyboard.press("Escape")
        page.wait_for_selector(FINISHED)
        page.focus("#solve")
        yield row("Copiale: solve, language given", "", [timed("Enter", FINISHED)])
        yield from edits("Copiale")
