# micromamba create -f environment.yml, in the checkout. The exact versions are in constraints.txt.
name: minhwa
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -c constraints.txt
      - -e .
