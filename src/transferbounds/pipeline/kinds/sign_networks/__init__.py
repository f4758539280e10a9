"""Studies of Galanti et al.'s VC bounds, on networks whose units output −1 or +1.

The bounds count the patterns that such networks can make, and concern the *best* head on a shared
layer. With up to four sign features every linear head can be listed, so these quantities are exact.
The paper calls a shared layer with all its heads a *bias*, and so does the code.

- `sign_teacher` is the factory, and `c_erm` is the source. `sign_biases` searches over layers.
- `best_head`, `worst_layer`, `count_patterns` and `shattering` measure what the bounds bound.
- `vc_transfer` and `network_counts` put the bounds beside those measurements.
- `recommended_sizes`, `network_rates` and `size_laws` ask how many tasks and samples they need.
"""
