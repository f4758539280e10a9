# micromamba create -f environment.yml && micromamba activate transferbounds
# For a GPU, replace pytorch-cpu with pytorch-gpu.
name: transferbounds
# Without `nodefaults`, which conda 26.7 takes for a channel and fails to find on a mirror.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pytorch-cpu>=2.6,<3
  - filelock>=4
  - jinja2>=3.1
  - lightgbm>=4.5
  - matplotlib-base>=3.9
  - numpy>=2.4.5
  - openpyxl>=3.1
  - pandas>=3.0
  - pillow>=11
  - pooch>=1.8
  - psutil>=5.9.4
  - pyarrow>=19.0.1
  - pydantic>=2.11
  - pygments>=2.18
  - pyyaml>=6
  - rich>=13
  - scikit-learn>=1.5
  - scipy>=1.13
  - threadpoolctl>=3.1
  # The extra `pretrained`, with sentence-transformers below.
  - huggingface_hub>=1.3
  - timm>=1.0.26
  - transformers>=5.0
  - pip
  - pip:
      - mlxtend==0.25.0
      - sentence-transformers>=5.4
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
