"""The dashboard, with searches and sweeps that never end, so that no test has to outrun one."""

import sys
import time

from ensprune.dashboard import server
from ensprune.dashboard.views import swarm_view
from ensprune.evaluation import lab

COMMAND = (sys.executable, __file__)
TRIALS_THAT_END = 2


def held(work, is_held=lambda *_: True):
    def run(*args):
        if not is_held(*args):
            return (yield from work(*args))
        *_, last = work(*args)
        while True:
            yield last
            time.sleep(0.05)

    return run


if __name__ == "__main__":
    swarm_view._record = held(swarm_view._record)
    lab.run_trial = held(lab.run_trial, lambda _, task, __: task[1] >= TRIALS_THAT_END)
    server.launch([], sys.argv[1:])
