"""Figures as files."""

import io

from matplotlib.figure import Figure


def png(figure: Figure, dpi: int) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", dpi=dpi)
    return file.getvalue()
