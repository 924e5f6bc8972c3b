- id: treebank-qa
  name: treebank-qa
  description: Fail on annotation errors that this commit brings in
  language: python
  entry: treebank-qa gate --staged -q
  args: [--treebank=.]
  # pre-commit would skip a commit that only deletes files. With no CoNLL-U staged, it ends at once.
  always_run: true
  pass_filenames: false
