"""Turns descriptions of calls into plans. It never sees a device, so it runs on any Python."""
