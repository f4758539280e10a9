"""Studies on hypothesis classes so small that every risk, supremum and dimension is exact.

They test the statements of Galanti et al. that concern any class, and not only networks. The
`families` package holds the mathematics, and explains the paper's terms. The kinds are here:

- `factories` draws tasks, and `sources` narrows the class down from the source tasks.
- `learners` and `pair_cases` learn a new task, and `label_bounds` judges how many labels they need.
- `gaps`, `compatibility` and `counts` measure the left sides of the theorems.
- `gap_bounds` and `compatibility_bounds` put the theorems' right sides beside those.
"""
