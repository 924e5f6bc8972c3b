# UD's release check allows no .github/ in a treebank, so save this in another repository, as
# .github/workflows/treebank-qa.yml. Each night it compares dev with the last release.
# Fill in the treebank's name. OWNER is whose treebank-qa repository you use.
name: treebank-qa
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          repository: UniversalDependencies/UD_LANGUAGE-NAME
          ref: dev
          path: treebank
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/treebank-qa@main
        with:
          path: "TREEBANK_PATH"
          since: origin/master
          options: --treebank-own-checks
  # GitHub switches a schedule off after 60 days without activity. Enabling it counts the days anew.
  keep-scheduled:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    permissions:
      actions: write
    steps:
      - run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/treebank-qa.yml/enable"
        env:
          GH_TOKEN: ${{ github.token }}
