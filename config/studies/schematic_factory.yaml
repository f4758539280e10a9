question: Where do the data come from?
paper: Galanti, Wolf and Hazan
subject: Schematics
factory: {kind: teacher, tasks: 64, samples: 100}
figure:
  kind: schematic
  of: factory
  caption: >-
    A factory D[k, m, n] first draws k source tasks and one new task, and then samples from each. Bounds pay for
    both draws: one term falls with k, and another with m. After Figure 5 of Galanti, Wolf and Hazan.
finding:
  text: >-
    The data come from two draws: first of tasks, and then of samples within each task.
