"""Makes what the pilot loads: readback models and scene libraries."""
