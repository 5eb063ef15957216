"""Choice models. Each module defines `MODEL`, and is known by its name with hyphens for underscores."""
