"""Scripted controllers, good and bad, who work the shipped exercises in BlueSky to check the debrief."""
