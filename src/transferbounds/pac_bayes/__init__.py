"""Gaussian posteriors over any network, and certificates from their training data alone.

`certificates` is the way in. From a `TaskData` and a `Recipe` it builds a prior (`network`,
`posterior`) and trains a posterior on a bound (`training`, `objectives`). Then it draws networks,
scores them (`heads`, `learned_heads`), and returns one `Classifier` with its `Evidence`.
"""
