"""What the benchmark runs and how it is judged: shared by its page and by the desktop command."""
