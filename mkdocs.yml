# The manual as a site: `make site` writes it to site/. The same pages read on GitHub.
site_name: transferbounds
site_description: Learn from related tasks, and get a guarantee for a new one.
# Pages are plain files, so the site opens from a folder with no server.
use_directory_urls: false
exclude_docs: |
  /examples/
  /quotes.*
hooks: [tools/site_hooks.py]
not_in_nav: /repository/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 2
      # The anchors that GitHub makes.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
              warn_missing_types: false
            extensions: [tools/site_hooks.py]
            heading_level: 3
            inherited_members: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_toc_entry: false
            show_source: false

nav:
  - README.md
  - Start:
      - start/install.md
      - start/first-certificate.md
      - start/first-few-shot-model.md
      - start/first-study.md
  - Guides:
      - guides/certify.md
      - guides/predict.md
      - guides/your-own-model.md
      - guides/many-sites.md
      - guides/time-order.md
      - guides/text-and-images.md
      - guides/planning.md
      - guides/scores-alone.md
      - guides/fewshot.md
      - guides/your-own-network.md
      - guides/your-own-bound.md
      - guides/running.md
      - guides/extending.md
  - Background:
      - background/guarantees.md
      - background/learners.md
      - background/intervals.md
      - background/spread.md
      - background/new-classes.md
      - background/deep-certificates.md
      - background/rival-bounds.md
      - background/code-length.md
      - background/bounds.md
      - background/proofs.md
      - background/studies.md
      - background/real-data.md
      - background/claims.md
      - background/errata.md
      - background/errata-adversary.md
      - background/errata-liu.md
  - Reference:
      - reference/glossary.md
      - reference/commands.md
      - reference/python.md
      - reference/tables.md
      - reference/formulas.md
      - repository/config/README.md
      - reference/kinds.md
      - reference/results.md
      - reference/benchmarks.md
      - architecture.md
