"""Delays Ctrl-C until it is safe to raise.

Python raises KeyboardInterrupt between any two statements. On the way into or out of a callback,
ctypes would swallow it and hand the library an arbitrary result, such as a commit's success or a
node that was never written.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Holder:
    """The handler of SIGINT while it is held."""

    pending = False

    def __call__(self, *_: object) -> None:
        self.pending = True


def _handler() -> object:
    """Only the main thread is ever interrupted."""
    main = threading.current_thread() is threading.main_thread()
    return signal.getsignal(signal.SIGINT) if main else None


@contextmanager
def held() -> Iterator[None]:
    """Ctrl-C waits for `deliver`, or for the end of the outermost such block.

    A program that has a handler of its own keeps it.
    """
    if _handler() is not signal.default_int_handler:
        yield
        return
    holder = _Holder()
    signal.signal(signal.SIGINT, holder)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if holder.pending:
        raise KeyboardInterrupt


def deliver() -> None:
    """Raises the KeyboardInterrupt that is being held, if there is one."""
    handler = _handler()
    if isinstance(handler, _Holder) and handler.pending:
        raise KeyboardInterrupt
