"""The loop, its judges and the SQL planner."""
