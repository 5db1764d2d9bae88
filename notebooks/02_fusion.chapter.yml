needs: [P1]
claims:
  captions_carry_genre:
    statement: Masked captions still describe the genre.
    published: 0.837 against chance of 0.062
    expects: above
  fusion_helps:
    statement: Image and text together beat either alone.
    published: +0.053 over text, +0.116 over image
    expects: above
  fusion_helps_within_source:
    statement: Fusion also helps inside one collection.
    published: 0.816 against 0.770 and 0.701
    expects: above
  fusion_designs_tie:
    statement: Cross-attention and concatenation are equally good.
    published: 0.886 against 0.889
    expects: same
  fusion_helps_rare_genres:
    statement: Fusion gains more on rare genres than on common ones.
    published: 0.053 against 0.024
    expects: above
  training_beats_zero_shot:
    statement: A trained head beats CLIP's zero-shot guess.
    published: 0.773 against 0.305
    expects: above
  object_field_carries_text:
    statement: The text model leans on the first object description.
    published: −0.042 without it
    expects: below
  lora_does_not_help:
    statement: Adapting the encoder does not beat frozen features.
    published: 0.713 against 0.773
    expects: not above
