needs: []
claims:
  masks_do_not_leak:
    statement: The pattern of masks does not give the genre away.
    published: 0.071 against chance of 0.062
    expects: not above
