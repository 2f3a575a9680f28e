"""Makes a model folder's int8 export again from its weights, as after a change to the graph.

python -m tools.export_model [FOLDER]    by default, the shipped model's
"""

import sys

from agent.readback.folder import EXPORT, FORMAT, ModelFolder
from bridge.files.output import write_over
from training.readback.export import export

if __name__ == "__main__":
    folder = ModelFolder(*sys.argv[1:2])
    if folder.description.format != FORMAT:
        sys.exit(f"{folder.path} has model format {folder.description.format}; only format {FORMAT} can be exported")
    write_over(folder.path / EXPORT, export(folder.network()))
