needs: [P1]
claims:
  evidence_is_faithful:
    statement: Deleting the evidence hurts the surrogate more than the controls do.
    published: 0.612 against 0.783 (random) and 0.693 (norm)
    expects: below
  faithful_to_second_surrogate:
    statement: It also hurts a two-layer surrogate.
    published: 0.691 against 0.718
    expects: below
  evidence_localises:
    statement: The aggregate evidence lies where curators cropped.
    published: IoU 0.113 against 0.087
    expects: above
    margin: 0.005
  own_object_localises:
    statement: An object's own map lies on its crop.
    published: not reported
    expects: above
    margin: 0.005
  inventory_is_insufficient:
    statement: A list of the symbols predicts genre worse than the full model.
    published: 0.549 against 0.886
    expects: below
