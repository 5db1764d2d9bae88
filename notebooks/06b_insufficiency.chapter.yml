needs: [P1]
claims:
  grounding_does_not_help:
    statement: Giving the genre model the evidence does not improve it.
    published: −0.002 and +0.001
    expects: not above
  forced_grounding_hurts:
    statement: Forcing the representation to be grounded lowers accuracy.
    published: −0.013 and −0.012
    expects: below
  confusions_follow_objects:
    statement: Genres that share objects are confused more.
    published: Spearman 0.49
    expects: above
