"""`pilotseat conform`: does a simulator fly what the pilot reads back?"""

from agent.conform.check import TOPICS, Check, Verdict

__all__ = ["TOPICS", "Check", "Verdict"]
