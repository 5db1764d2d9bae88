# A manifest says which columns of your catalogue mean what. `minhwa init FOLDER` drafts one for you; to start from
# this one, copy it beside the catalogue, change the column names and delete what you lack. Then run `minhwa check`.
# Only `catalogue` and `image` are required. Paths are relative to this file.
title: My collection
credit: Images and records by the museum

catalogue: catalogue.csv  # .csv, .tsv, .xlsx, .xls, .ods, .jsonl or .parquet, one row per painting
# folders: images         # in place of a catalogue: one sub-folder per class of the first label
# encoding: cp949         # for text saved by Korean Windows; the default is UTF-8

image: file               # the column of paths; with `image_folder`, also bare file names or accession numbers
# image_folder: scans
id: accession number      # different in every row; the default is the image column
name: title               # shown under pictures
source: museum            # within one museum: the donor or scan batch
artist: painter
link: url                 # the work's web page
# group: screen           # panels of one screen share a value, and so a fold
# subject_box: [left, top, width, height]  # four columns: the painting without its mount and colour bar
# find_frames: false      # analyse whole photographs; by default, mounts and colour bars are cut away
# glossary: motifs.csv    # your own motifs, in columns korean and english
# folds: folds.csv        # columns id and fold; fixes which paintings take part, and the split
redistributable: false    # true, or a yes/no column, if the images may be published

labels:                   # each names a column, and the first is the target
  genre:
    kind: content         # what is shown
    aliases: {landscape: [scenery]}  # other names of a class, to hide in captions
    keep: [tiger]         # class names that captions also use as ordinary words
  era:
    kind: style           # how it is painted
    order: [late Joseon, colonial period, post-liberation]

captions:                 # columns of text
  - title
  - {column: description, language: en}

separator: ;              # between the items of a list
inventory:                # the objects in each painting; an empty cell is unknown, `no objects` is none
  objects: keywords

crops:                    # parts of paintings that show an object; for COCO, `catalogue: boxes.json` is enough
  catalogue: crops.csv
  painting: painting      # the column that holds the painting's id
  box: [x, y, width, height]  # pixels of the upright image
  # image: file           # the crop as an image of its own, with or without a box
  targets:
    objects: objects
