"""The daemon: the pilot on the wire, with its recording."""
