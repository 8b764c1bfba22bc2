"""Formulas as a user first writes them, with no schedule: what the planner makes of each."""
