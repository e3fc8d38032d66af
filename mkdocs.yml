# The manual as a site. With the extra `docs`: `mkdocs serve`, or `mkdocs build` into build/site.
site_name: gbaemu
site_description: A Game Boy Advance emulator for Python that can explain every pixel
site_dir: build/site
use_directory_urls: false # so that the pages also open from a folder
strict: true

theme:
  name: readthedocs
  highlightjs: false # it would come from the network; Pygments colours the code instead
  navigation_depth: 3
extra_css: [site/style.css, site/code.css]
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/hooks.py
  __pycache__/

validation:
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode # keeps accents, as GitHub does

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_options: # environments take their documented options as **options
              warn_missing_types: false
              warn_unknown_params: false
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - installing.md
  - Tutorials:
      - tutorials/script-a-game.md
      - tutorials/explain-a-frame.md
      - tutorials/test-and-debug.md
      - tutorials/train-a-bot.md
  - Running games:
      - scripting.md
      - command-line.md
      - cartridges.md
      - modding.md
      - recordings.md
      - sound.md
      - link.md
  - Pictures:
      - frames.md
      - inspector.md
      - origins.md
  - Testing and debugging:
      - testing.md
      - debugging.md
      - history.md
      - gdb.md
      - profiling.md
  - Bots:
      - bots.md
      - tasks.md
      - watching.md
      - benchmark.md
  - Reference:
      - api.md
      - docstrings/gbaemu.md
      - docstrings/gbaemu.affine.md
      - docstrings/gbaemu.rl.md
      - glossary.md
      - formats.md
      - bios.md
      - demo.md
      - migrating.md
  - The project:
      - accuracy.md
      - performance.md
      - architecture.md
      - development.md
