"""BlueSky's working folder: its settings, its cache of navigation data, and our plugin."""

from pathlib import Path

from bridge.files.output import write_new, write_over
from bridge.files.places import cache_folder

_PLUGIN = Path(__file__).with_name("plugin.py")


def own_workdir() -> Path:
    """For the BlueSky that pilotseat starts. The user's own folder is left alone."""
    return cache_folder("bluesky")


def install_plugin(workdir: Path, *, replace: bool = True) -> Path:
    target = workdir / "plugins" / "pilotseat.py"
    if replace:
        write_over(target, _PLUGIN.read_bytes())
    else:
        write_new({target: _PLUGIN.read_bytes()})
    return target
