"""The least that judging can cost: a fork for each program, with no sandbox, wire or report.

It runs model-written code in its own process, so it is only ever started under bubblewrap.
"""

import json
import os
import signal
import sys
import typing  # noqa: F401  Warm, as it is in our sandbox.

programs = json.load(open(sys.argv[1]))  # noqa: SIM115
cores, running = len(os.sched_getaffinity(0)), 0
for program in programs:
    if running == cores:
        os.wait()
        running -= 1
    running += 1
    if os.fork() == 0:
        try:
            signal.alarm(60)
            exec(program, {})
        finally:
            os._exit(0)
for _ in range(running):
    os.wait()
