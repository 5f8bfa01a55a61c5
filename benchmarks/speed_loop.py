"""The cleaning loop as a user meets it: the real command, OpenRefine, and the panel in Chromium."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.browser import Panel, chromium
from tests.support import Process

# From OpenRefine's answer to a transform until the panel shows it as a measured step.
TIMED = """([columnName, expression]) => new Promise((resolve) => {
  const steps = () => document.querySelectorAll("#emclean-panel .emclean-step").length;
  const before = steps();
  const options = {columnName, onError: "keep-original", repeat: false, repeatCount: 0};
  Refine.postCoreProcess("text-transform", options, {expression}, {cellsChanged: true}, {
    onDone() {
      const start = performance.now();
      const look = setInterval(() => {
        if (steps() > before && document.querySelector(".emclean-score:not(.emclean-stale)")) {
          clearInterval(look);
          resolve((performance.now() - start) / 1000);
        }
      }, 10);
    },
  });
})"""
THINKING = 3  # seconds between transforms
IDLE = 10


@contextlib.contextmanager
def job(*files):
    left, right, labels = files
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        words = ["clean", left, right, "--labels", labels, "--no-browser"]
        with contextlib.closing(Process(words, folder)) as bridge:
            panel = Panel(browser.new_context(), bridge.address)
            panel.score(0)
            yield panel, psutil.Process(bridge.process.pid)


def transforms(panel, columns, count):
    """The seconds of each. Every one changes a whole column to values that it never had."""
    seconds = []
    for at, letter in enumerate("bcdfghjklmnpqrstvwxz"[:count]):
        time.sleep(THINKING)
        change = [columns[at % len(columns)], f'grel:value + "{letter}"']
        seconds.append(panel.page.evaluate(TIMED, change))
    return seconds


def idle_share(bridge):
    """Of one core, with the panel open, half a minute after the last change."""
    time.sleep(30)
    while bridge.cpu_percent(2) > 20:
        pass
    return bridge.cpu_percent(IDLE) / 100
