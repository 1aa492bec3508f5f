# A verdict may depend on a file that is not the one with the statement, so a hook judges all of its `args`.
- id: wick
  name: wick check
  description: Judges the statements of .wick files and manuscripts. It builds `wick` from source, once.
  language: python
  entry: wick check
  args: [.]
  pass_filenames: false
  files: (?i)\.(wick|tex|sty|md|markdown|qmd|rmd|ipynb)$|(^|/)myst\.yml$

- id: wick-system
  name: wick check
  description: The same, with the `wick` that is on the path.
  language: system
  entry: wick check
  args: [.]
  pass_filenames: false
  files: (?i)\.(wick|tex|sty|md|markdown|qmd|rmd|ipynb)$|(^|/)myst\.yml$
