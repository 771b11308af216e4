"""From a pile of files to grades. docs/architecture.md follows one hand-in through the modules.

Only the text of a notebook's cells is kept. That text runs in a confined worker, and what the
answers return is judged outside it.
"""
