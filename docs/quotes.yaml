# What `make quotes` rewrites in the manual, besides the output of its examples.

# For each page, the phrases that quote a measured number. {STUDY.NAME} is one of a study's
# `numbers`, and {PAGE.FOLDER.FIELD} a rate in results/quoted/PAGE/FOLDER/certificate.json.
phrases:
  README.md:
    - that limit is {deep_digits.certified}, where a test set shows an error of {deep_digits.truth}
    - errs on {label_efficiency.scratch} of its images when it learns alone, and on {label_efficiency.frozen} with
    - that mean error is at most {label_efficiency.certified}
    - the measured error is {clinc150.run.estimate}
    - new sets of five is at most {clinc150.run.new_classes_upper}
    - the mean error on it is at most {clinc150.run.added_class_upper}
  docs/background/real-data.md:
    - "| as published | {pretrained_bounds.printed} | {pretrained_bounds.bare_printed} |"
    - "| our version | {pretrained_bounds.sound} | {pretrained_bounds.bare_sound} |"
    - The true error is {pretrained_bounds.truth}
    - by {pretrained_bounds.gain} on these intents, and by {pretrained_bounds.unseen_gain} on

# The files of docs/images, each from a file in results/, and shrunk to `width` pixels. A report is
# photographed in a `window` of that size, with these further rules of `style`.
pictures:
  deep_digits.png: {from: figures/deep_digits.png, width: 460}
  label_efficiency.png: {from: figures/label_efficiency.png}
  first-study.png: {from: quoted/first-study/results/figures/mine.png, width: 560}
  report.png:
    from: quoted/README/run/report.html
    window: [860, 1300]
    width: 720
    style: "figure ~ * { display: none }"
  many-sites.png:
    from: quoted/many-sites/validation/report.html
    window: [1300, 700]
    style: >-
      body { display: flex; max-width: none; margin: 0 } figure { flex: 1; margin: 0 }
      body > :not(figure), figure:first-of-type, figcaption { display: none }
