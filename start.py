"""Install the course into an environment of its own, once, and run it.

python start.py         opens the lessons in JupyterLab
python start.py test    runs the tests
python start.py ARGS    runs `course ARGS`
"""

import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        "This course needs Python 3.11 to 3.14, but this is %d.%d: " % sys.version_info[:2]
        + "install one from https://www.python.org/downloads/ and run start.py with it."
    )

from course.install import main

sys.exit(main(sys.argv[1:]))
