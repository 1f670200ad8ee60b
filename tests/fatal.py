"""A text that kills the worker that is given it, as the kernel does when memory runs out."""

import os


class FatalText(str):
    """With `only_once`, the path of a file, it kills only the first worker, which makes that file."""

    def __new__(cls, text, only_once=None):
        self = super().__new__(cls, text)
        self.only_once = only_once
        return self

    def __reduce__(self):
        # A worker can't import the tests, so what it runs on unpickling is given as an expression.
        kill = "__import__('signal').raise_signal(9)"
        if self.only_once is None:
            return eval, (kill,)
        file = f"__import__('pathlib').Path({os.fspath(self.only_once)!r})"
        return eval, (f"{str(self)!r} if {file}.exists() else ({file}.touch(), {kill})",)
