cores: all
# The default scheduler solves an integer program in every round, which costs more than most jobs.
scheduler: greedy
scheduler-subsample: 20
# A file's name covers all that decides its content, so nothing else needs to trigger a rerun.
rerun-triggers: [mtime]
# Files are renamed into place, so none is ever incomplete. `rerun-incomplete` would be worse than
# needless: behind ancient inputs, a job that it forces hides all later jobs from that run.
ignore-incomplete: true
# The Snakefile takes a lock that a killed run does not leave behind.
nolock: true
force-use-threads: true
# Training jobs that share the GPU at one time.
resources:
  gpu_jobs: 4
