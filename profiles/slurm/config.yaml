# snakemake --workflow-profile profiles/slurm [--config device=cuda]
# Memory and time come from each job's size. If your cluster needs an account or a partition, add
#   default-resources: {slurm_account: ..., slurm_partition: ...}
# and, if its GPUs have a partition of their own, pass --config gpu_partition=NAME.
executor: slurm
jobs: 100
# The most CPUs that one cluster job asks for. The members of a group share them.
cores: 4
local-cores: 1
latency-wait: 60
# Each retry doubles memory and time, and training resumes from its checkpoint.
retries: 2
keep-going: true
# Short jobs in one cluster job, at most. They are jobs of one stage, for the same studies.
group-components:
  short_factory: 24
  short_source: 12
  short_target: 12
  short_bounds: 48
  short_figure: 12

# A workflow profile replaces profiles/default, which gives the reasons for these.
scheduler: greedy
scheduler-subsample: 200
rerun-triggers: [mtime]
ignore-incomplete: true
nolock: true
force-use-threads: true
