"""The hierarchical Bayesian model: its posterior density, the chains that sample it, and their draws."""
