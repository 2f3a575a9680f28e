"""The checks. Each follows one part of the controller's work through a run, and adds what it finds to the sky's."""
