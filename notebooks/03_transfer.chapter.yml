needs: [P3]
claims:
  genre_transfers:
    statement: Genre keeps most of its lead over chance in other collections.
    published: 0.774, from 0.793
    expects: above
  text_transfers_better:
    statement: Captions travel better than images.
    published: 0.784 against 0.527
    expects: above
  concat_dilutes_text:
    statement: In other collections, concatenation falls below text alone.
    published: −0.043
    expects: below
  attention_is_more_robust:
    statement: In other collections, cross-attention beats concatenation.
    published: '+0.034'
    expects: above
  attention_matches_text:
    statement: In other collections, cross-attention matches text alone.
    published: −0.009
    expects: same
