"""Gaussian posteriors over any network: priors, training and certificates."""
