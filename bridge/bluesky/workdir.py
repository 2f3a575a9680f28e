"""BlueSky's working folder: its settings, its cache of navigation data, and our plugin."""

import os
from pathlib import Path

_PLUGIN = Path(__file__).with_name("plugin.py")


def own_workdir() -> Path:
    """For the BlueSky that pilotseat starts. The user's own folder is left alone."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pilotseat" / "bluesky"


def install_plugin(workdir: Path) -> Path:
    target = workdir / "plugins" / "pilotseat.py"
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(_PLUGIN.read_bytes())
    return target
