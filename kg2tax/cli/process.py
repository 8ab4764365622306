"""Settings for the whole process, which a program may make and a library must not."""

import atexit
import gc
import os
import signal
import threading


def prepare_process() -> None:
    # A run makes millions of small objects and hardly a cycle, so collect far less often.
    gc.set_threshold(2_000_000)
    # Python would search every object of every library for cycles as it exits.
    atexit.register(gc.freeze)
    # polars reads this as it loads, and then hands freed memory back a second sooner.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0")
    if threading.current_thread() is threading.main_thread():
        # Like Ctrl-C, so that drafts and staging graphs are cleared away.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
