"""The desktop side: runtime assets, the site, a browser to open it, the CLI and the plugin."""


class HostError(Exception):
    """Something on this machine is missing or wrong. The message says what to do."""
