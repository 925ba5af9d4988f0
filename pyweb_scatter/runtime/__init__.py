"""The device in use, the values on it, and the launching of calls."""
