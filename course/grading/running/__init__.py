"""Run a student's notebook in a worker, and judge each answer from outside it."""
