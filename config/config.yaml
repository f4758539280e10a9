# Each key can also be given as `--config key=value`. README.md beside this file lists them all.
scale: default # smoke, default or full
device: auto # auto, cpu or cuda
# studies: [label_efficiency]
# plugins: [my_kinds.py]
