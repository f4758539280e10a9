question: When tasks come in families, does transfer reach families that the source never saw?
paper: Galanti, Wolf and Hazan
subject: When does transfer help?
factory:
  kind: sign_teacher
  inputs: 16
  units: 2
  points: 512
  families: 64
  family_spread: 0.8
  concepts: 8
  spread: 0.2
  noise: 0.1
  samples: 64
source: {kind: c_erm, units: 2}
target: {kinds: [best_head]}
sweep: {factory.tasks: [32, 256], factory.source_families: [1, 4, 16, 64]}
replicates: 8
figure:
  kind: curves
  x: factory.source_families
  facet: tasks
  xlabel: families among the source tasks, of 64
  ylabel: error of the best head on a new task
  caption: >-
    A family perturbs a common layer strongly, and a task perturbs its family's slightly. Risks are exact. Tasks from
    a few families are not i.i.d. draws from all of them, so Theorem 11 does not cover the upper curve. Bands span the
    replicates.
  series:
    - {measured: {quantity: best_head_risk}, label: new task of any family, colour: truth}
    - {measured: {quantity: best_head_risk_seen}, label: new task of a source family, colour: seen}
claims:
  open-hierarchy:
    origin: ours
    statement: Transfer is better within a family than across families, and more families help where more tasks do not.
    checks:
      - kind: difference
        label: Within one family against across
        measured: {quantity: best_head_risk_seen, factory.source_families: 1}
        against: {measured: {quantity: best_head_risk, factory.source_families: 1}}
        direction: lower
      - kind: trend
        label: More families at the same k
        measured: {quantity: best_head_risk}
        x: factory.source_families
        direction: falls
      - kind: trend
        label: More tasks of one family
        measured: {quantity: best_head_risk, factory.source_families: 1}
        x: tasks
        direction: flat
        margin: 0.02
numbers:
  within: {measured: &within {quantity: best_head_risk_seen, tasks: 256, factory.source_families: 1}, format: .0%}
  across: {measured: &across {<<: *within, quantity: best_head_risk}, format: .0%}
  all_families: {measured: {<<: *across, factory.source_families: 64}, format: .0%}
finding:
  text: >-
    A layer learned from one family of tasks errs on {within} within that family and on {across} across all families;
    more tasks of that family do not help, while as many tasks from all families lower it to {all_families}.
  verdicts: {open-hierarchy: supported}
scales:
  smoke: {sweep: {factory.tasks: [8], factory.source_families: [1, 4]}, factory.families: 4, source.steps: 5, replicates: 2}
  full: {sweep.factory.tasks: [32, 256, 2048], source.restarts: 32, replicates: 50}
