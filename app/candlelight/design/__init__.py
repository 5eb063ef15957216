"""The study file, and the plan that it gives each run."""
