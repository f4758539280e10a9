scale: default
device: cpu
threads: 1
limits: {jobs: 100}
