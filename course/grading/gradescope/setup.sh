#!/usr/bin/env bash
# Gradescope runs this as root, once, when it builds the autograder's image.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}/source"

# Students' code runs as other users, who may read the course and Python, and change neither.
# Each run shuts them out of all else here before it starts any.
umask 022
chmod -R go+rX,go-w .

# The version that made the zip, so that the same code is valid here. Ubuntu 22.04 comes with 3.10,
# which is too old for the course, so there uv fetches one.
version=$(cat .python-version)
python=/usr/bin/python$version
is_fit='import ensurepip, sys; sys.exit(sys.version_info.releaselevel != "final")'
if ! "$python" -c "$is_fit" 2> /dev/null; then
    if ! python3 -m pip --version > /dev/null 2>&1; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-pip
    fi
    python3 -m pip install --target uv --constraint constraints.txt uv
    export UV_PYTHON_INSTALL_DIR=$PWD/python  # uv's own choice is under /root, which is private
    uv/bin/uv python install --no-bin "$version"
    python=$(uv/bin/uv python find --system --managed-python "$version")
fi

env -u COURSE_ENVIRONMENTS "$python" start.py --help  # its first start installs the course

# Students' code cannot store what it compiles, and compiling would count against its time.
# Some packages hold files that are not meant to compile.
.venv/bin/python -m compileall -qq -j0 . || true
