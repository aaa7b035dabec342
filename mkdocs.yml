site_name: edgesat
site_description: Which growth mechanisms could have made this network?
use_directory_urls: false # So that the pages also open as plain files.
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/hooks.py]
extra_css: [site.css]

nav:
  - Home: index.md
  - Quick start: quickstart.md
  - Questions:
      - Which mechanisms?: tutorial.md
      - Do sex, age or place matter?: attributes.md
      - Is it a power law?: evidence.md
      - Is there a hump?: hump.md
      - Did the rule change?: history.md
      - Does the order of acts matter?: sequences.md
      - Do my groups differ?: groups.md
      - Does my own model fit?: custom.md
  - Gallery: gallery.md
  - Methods:
      - How a fit works: methods.md
      - The trained posterior: training.md
      - Statistics of degrees: methods-degrees.md
      - Statistics of histories: methods-histories.md
      - Statistics of attributes: methods-attributes.md
      - Statistics of groups and sequences: methods-groups.md
      - The models: model.md
      - Real networks: corpus.md
      - The paper: paper.md
  - Reference:
      - Commands: cli.md
      - Python: api.md
      - Results and errors: results.md
      - File formats: formats.md
      - Clusters and resuming: cluster.md
      - Performance: performance.md
      - Architecture: architecture.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # Else every page would fetch fonts from another host.
  icon:
    logo: material/graph
  palette:
    primary: custom
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: false
            extensions: [docs/parameters.py]
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
