"""The team assistant in Slack. Start at `service.py`."""
