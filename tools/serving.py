"""The commands that serve pages, started as a user starts them."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def command(package, *arguments, cwd):
    """Run a command that serves pages, and give the first link it prints. Ctrl-C must end it cleanly."""
    line = [sys.executable, "-c", f"from {package}.cli import main; main()", *map(str, arguments), "--port", "0"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=cwd, env=environment) as process:
        try:
            yield next(found[0] for printed in process.stdout if (found := re.search(r"http://\S+", printed)))
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
    assert process.returncode == 0
