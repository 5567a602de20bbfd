"""What the keys do: functions from a state to a new one, or to effects."""
