"""A study file played by simulated people, on whole arrays: what it can show, and what it will cost."""
