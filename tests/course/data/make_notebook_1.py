"""Make notebook_1.ipynb.gz: a learner's lesson 13, as the release at commit 6df6ad6 handed it out.

The learner has changed the seed, and begun the first exercise.
Run it in a checkout of that commit: PYTHONPATH=. python PATH/TO/make_notebook_1.py
"""

import gzip
import json
from pathlib import Path

from course.study.update import fresh_copy

notebook = fresh_copy("13_capstone")
cells = {cell["id"]: cell for cell in notebook["cells"]}
cells["capstone-setup"]["source"] = "".join(cells["capstone-setup"]["source"]).replace(
    "SEED = 0", "SEED = 7"
)
cells["capstone_trial"]["source"] = "def capstone_trial(*arguments):\n    return 'my first try'"
content = gzip.compress(json.dumps(notebook).encode(), mtime=0)
Path(__file__).with_name("notebook_1.ipynb.gz").write_bytes(content)
