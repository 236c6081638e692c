# Any file can be part of a chain, so neither hook filters by type. Each run reads the whole project, so the file
# list is not split over parallel runs, which would report a chain once for each.
- id: stormlint
  name: stormlint
  description: Reports multiplied retries and missing or badly nested timeouts that touch the changed files.
  entry: stormlint check
  language: rust
  require_serial: true
- id: stormlint-system
  name: stormlint
  description: The same check, with a stormlint that is already installed.
  entry: stormlint check
  language: system
  require_serial: true
