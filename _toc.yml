# `minhwa build` gathers the pages of book/ and the executed notebooks/ into one folder.
format: jb-book
root: index
parts:
  - caption: Start here
    chapters:
      - file: findings
      - file: explorer
      - file: method
  - caption: Chapters
    chapters:
      - file: 01_dataset
      - file: 02_fusion
      - file: 03_transfer
      - file: 04_dichotomy
      - file: 05_grounding
      - file: 05b_motifs
      - file: 06_faithfulness
      - file: 06b_insufficiency
      - file: 07_confound
      - file: 08_artists
      - file: 09_curator
  - caption: Reference
    chapters:
      - file: trust
      - file: glossary
      - file: references
