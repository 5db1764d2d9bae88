needs: [objects]
claims:
  patches_beat_global:
    statement: Patches recognise objects better than one pooled token.
    published: objects 0.485 against 0.450, motifs 0.350 against 0.292
    expects: above
