"""Gaussian posteriors over any network, and certificates from their training data alone.

`certificates.certify` is the way in. It takes a `TaskData` and a `Recipe`, builds a prior
(`priors`), trains a posterior on a bound (`training`, `objectives`), draws networks from it
(`posterior`), scores them (`heads`, `learned_heads`) and returns a `Classifier` with its bound.
"""
