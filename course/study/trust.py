"""Jupyter shows a clip's controls and a widget's styles only in a notebook that it has signed."""

import contextlib


def pass_on_trust(old: bytes, new: bytes) -> None:
    """Sign the new file if the old one is signed. All of its outputs must come from the old one."""
    with contextlib.suppress(Exception):  # unsigned, it still opens and runs
        from nbformat.sign import NotebookNotary
        from nbformat.v4 import reads

        notary = NotebookNotary()
        with contextlib.closing(notary.store):
            if notary.check_signature(reads(old.decode())):
                notary.sign(reads(new.decode()))
