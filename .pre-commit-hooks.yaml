- id: evenlens
  name: evenlens captions check
  description: Finds guesses about people in alt text. Add --fix to its args to mend the sure ones.
  entry: evenlens captions check --force-exclude
  language: python
  types: [text]
  require_serial: true
