"""The commands that serve pages, started as a user starts them."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def started(package, *arguments, cwd):
    """Run a command that serves pages. It must end cleanly when it is told to."""
    line = [sys.executable, "-c", f"from {package}.cli import main; main()", *map(str, arguments), "--port", "0"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=cwd, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()  # a background job ignores Ctrl-C
            process.communicate(timeout=600)
    assert process.returncode == 0


def links_of(process):
    return (found[0] for printed in process.stdout if (found := re.search(r"http://\S+", printed)))


@contextmanager
def command(package, *arguments, cwd):
    """The same, giving the first link that it prints."""
    with started(package, *arguments, cwd=cwd) as process:
        yield next(links_of(process))
