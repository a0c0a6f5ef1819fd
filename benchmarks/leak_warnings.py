"""What the guards say of the bundled datasets, each read as a user's CSV, and what they cost.

python -m benchmarks.leak_warnings
"""

import io
import time

from ensprune.datasets import dataset_info, list_datasets, load_dataset, read_table
from ensprune.runs.rows import Rows

if __name__ == "__main__":
    names = [name for name in list_datasets() if dataset_info(name).origin == "bundled"]
    n_remarked, slowest = 0, (0.0, "")
    for name in names:
        known = load_dataset(name)
        data = read_table(io.StringIO(known.X.assign(label=known.y).to_csv(index=False)), "label")
        start = time.process_time()
        note = Rows.of(data).note
        slowest = max(slowest, (time.process_time() - start, name))
        if remarks := [*data.warnings, *filter(None, [note])]:
            n_remarked += 1
            print(f"{name}:", *remarks)
    print(f"{n_remarked} of {len(names)} datasets get a remark, and none is stopped.")
    print(f"The guards take longest on {slowest[1]}: {slowest[0] * 1000:.0f} ms of CPU time.")
