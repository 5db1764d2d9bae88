needs: [era]
claims:
  fusion_does_not_help_era:
    statement: Captions add nothing to the image for era.
    published: fusion does not exceed 0.772
    expects: not above
  era_is_not_genre:
    statement: Inside one collection, the image knows more of era than genre does.
    published: 0.803 against 0.460
    expects: above
  era_collapses:
    statement: Era loses most of its lead over chance in other collections.
    published: 0.368, from 0.803
    expects: below
  saturation_trend_vanishes:
    statement: Over half the trend in saturation vanishes inside one collection.
    published: nearly vanishes
    expects: below
    margin: 0.0
  gate_stays_open:
    statement: A text gate closes no further for era than for genre.
    published: does not learn to close
    expects: not below
    margin: 0.1
