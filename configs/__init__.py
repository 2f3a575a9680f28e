"""Settings, recipes and exercises to copy and edit."""

from pathlib import Path

CONFIGS = Path(__file__).parent
