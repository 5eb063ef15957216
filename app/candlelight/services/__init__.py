"""What pages, API and commands can do."""
