"""Turns a recording into a report for the debriefing."""

from agent.debrief.report import Debrief, Options, debrief_html, write_debrief
from agent.debrief.rubric import load_rubric

__all__ = ["Debrief", "Options", "debrief_html", "load_rubric", "write_debrief"]
