"""What goes to standard error: messages, bad records and progress."""

import logging
import re
import sys
import time
from datetime import timedelta
from typing import Any, Self

from linkwright.errors import InputError

# Messages quote users' files, which must not send commands to the terminal or add lines.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_BAR_AFTER_SECONDS = 0.5
_LOG_EVERY_SECONDS = 30


def say(message: str) -> None:
    print(_CONTROL.sub(" ", message), file=sys.stderr, flush=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


_HANDLER = _Handler()


def show_warnings() -> None:
    logging.getLogger("linkwright").addHandler(_HANDLER)


class Problems:
    """Reports each bad record as it is met, and fails the run at its end."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, problem: InputError) -> None:
        self.count += 1
        say(f"error: {problem}")

    def exit_if_any(self) -> None:
        if self.count:
            sys.stdout.flush()
            sys.exit(1)


class Progress:
    """Called with `(step, done, total)`. A terminal gets a bar for each step; a log gets a line now and then."""

    def __init__(self, *, log_steps: bool = True) -> None:
        self._log_steps, self._on_terminal = log_steps, sys.stderr.isatty()
        self._step = ""
        self._began = self._logged = self._step_began = time.monotonic()
        self._done_at_first = self._total = 0
        self._bars: Any = None
        self._task: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._bars:
            if not failure:
                self._finish_bar()
            self._bars.stop()

    def __call__(self, step: str, done: int, total: int, detail: str = "") -> None:
        now, is_new = time.monotonic(), step != self._step
        if is_new:
            self._finish_bar()
            self._step, self._step_began, self._done_at_first = step, now, done
        if self._on_terminal:
            if self._log_steps or now - self._began > _BAR_AFTER_SECONDS:
                self._draw(done, total, detail)
        elif (is_new and self._log_steps) or now - self._logged > _LOG_EVERY_SECONDS:
            self._logged, facts = now, [detail] if detail else []
            if total and done > self._done_at_first:
                left = (now - self._step_began) * max(total - done, 0) / (done - self._done_at_first)
                facts += [f"{min(done / total, 1):.0%}", f"{timedelta(seconds=round(left))} left"]
            say(f"{step}: {', '.join(facts)}" if facts else step)

    def _draw(self, done: int, total: int, detail: str) -> None:
        if self._bars is None:
            from rich import console, progress

            self._bars = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeElapsedColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("left {task.fields[detail]}", markup=False),
                console=console.Console(stderr=True, soft_wrap=True),
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bars.start()
        if self._task is None:
            self._task = self._bars.add_task(self._step, total=None, detail="")
        self._total = total
        self._bars.update(self._task, completed=done, total=total or None, detail=detail)

    def _finish_bar(self) -> None:
        if self._task is not None:
            self._bars.update(self._task, completed=self._total or 1, total=self._total or 1)
            self._task = None
