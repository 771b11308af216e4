"""What `check` does inside a kernel, so that Run All reaches the end of any lesson.

`outline` reads the lesson, and `flow` finds what each of its cells needs. `answers` knows the state
of the learner's functions. `guide` joins them in IPython's hooks, and `notes` and `points` word it.
"""
