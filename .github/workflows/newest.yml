# An early warning only: the book is tested and published from constraints.txt, whatever happens here.
name: Try the newest dependencies

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: pip install -e ".[dev]"
      - run: pip freeze --exclude-editable
      - run: playwright install chromium
      - run: pytest -q -n 2 --dist loadfile --no-loadscope-reorder
