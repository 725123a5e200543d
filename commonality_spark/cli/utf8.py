"""UTF-8 under a scheduler's bare locale, for this process and for those that it starts."""

import os
import sys


def use_utf8() -> None:
    """Python has already decoded the arguments; if it did so as ASCII, it is started again."""
    if os.environ.get("LC_ALL") in ("C", "POSIX"):
        os.environ["LC_ALL"] = "C.UTF-8"  # the JVM takes the encoding of file names from it
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
