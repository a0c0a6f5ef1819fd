"""How soon a script gets its first result: `python benchmarks/importing.py [OTHER_CHECKOUT]`.

Another checkout, such as that of an earlier release, is measured beside this one.
"""

import resource
import subprocess
import sys
from pathlib import Path

REPEATS = 3
IMPORT = "from ensprune import Votes, get_pruner"
SCRIPTS = {
    "NumPy, pandas and numba alone": "import numpy, pandas, numba",
    "With scikit-learn": "import numpy, pandas, numba, sklearn",
    f"`{IMPORT}`": IMPORT,
    "The same, and a first pruning": f"{IMPORT}; get_pruner('caruana').prune(Votes([[0, 1]], [1]))",
}


def cpu_seconds(script: str, checkout: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", script], cwd=checkout, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    checkouts = {"This checkout": Path(__file__).parents[1]} | {p: Path(p) for p in sys.argv[1:]}
    print(f"| CPU time | {' | '.join(checkouts)} |\n" + "|---" * (1 + len(checkouts)) + "|")
    for name, script in SCRIPTS.items():
        least = (min(cpu_seconds(script, c) for _ in range(REPEATS)) for c in checkouts.values())
        print(f"| {name} | {' | '.join(f'{seconds:.2f} s' for seconds in least)} |")
