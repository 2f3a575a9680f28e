"""Turns a recording into a report for the debriefing."""

from agent.debrief.report import debrief_html, write_debrief

__all__ = ["debrief_html", "write_debrief"]
