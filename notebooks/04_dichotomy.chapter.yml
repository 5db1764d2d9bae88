needs: [P1, content_and_style, captions]
claims:
  style_is_in_the_image:
    statement: Images beat captions on every style label.
    published: era 0.772 against 0.580
    expects: above
  content_transfers_style_does_not:
    statement: Content labels survive the move; style labels do not.
    published: 'text: genre 0.784, theme 0.703; image: era 0.368, technique 0.536'
    expects:
      content: above
      style: below
