"""Experiments on judgment and choice under uncertainty."""
