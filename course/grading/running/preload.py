"""The fork server imports this last, so that no worker has to do these things for itself."""

import gc

from course.grading.python import inspect_code
from course.grading.running.shell import shell
from course.grading.template import templates

shell()
for template in templates().values():
    inspect_code(template.setup)
gc.freeze()
