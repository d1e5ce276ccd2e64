# A GitHub workflow that marks new guesses in a pull request's alt text. Copy it to .github/workflows/, and set the
# repository variable EVENLENS to what pip installs evenlens from, such as git+https://example.org/evenlens.git@TAG.
#
# Record an old site's findings once, and commit the file:
#   evenlens captions check . --baseline alt-text-baseline.json --update-baseline
name: Alt text
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$EVENLENS"
        env:
          EVENLENS: ${{ vars.EVENLENS }}
      # For code scanning, write --format sarif to a file and pass it to github/codeql-action/upload-sarif.
      - run: evenlens captions check . --baseline alt-text-baseline.json --format github
