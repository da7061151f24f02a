"""Checking a student's model or script against the certified answer, and saying what differs and why."""
