"""What each command does and prints. `cli.py` has their options."""
