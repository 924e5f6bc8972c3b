name: treebank-qa
description: Fail on new annotation errors in a CoNLL-U treebank
inputs:
  path:
    description: The treebank's file or folder
    default: .
  since:
    description: >-
      The revision to compare with. By default what a pull request is merged into, or the commit
      before a push
    default: ""
  options:
    description: Further options for pytest, separated by spaces
    default: ""
  artifact:
    description: The name under which the reports are uploaded
    default: treebank-qa
outputs:
  reports:
    description: The folder with index.html, junit.xml, findings.jsonl and findings.sarif
    value: ${{ runner.temp }}/treebank-qa-reports
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.12"
    - name: Install treebank-qa
      shell: bash
      run: python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Run the gate
      shell: bash
      env:
        TREEBANK: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        OPTIONS: ${{ inputs.options }}
        BEFORE: ${{ github.event.pull_request.base.sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        folder=$TREEBANK
        [[ -d $folder ]] || folder=$(dirname -- "$folder")
        head=$(git -C "$folder" rev-parse HEAD 2> /dev/null) || head=
        # After a push to the branch that `since` names, it would be compared with itself.
        if [[ -n $SINCE && -n $BEFORE && ${SINCE%...} =~ ^(origin/)?"${GITHUB_REF_NAME:-}"$ &&
              $head == "${GITHUB_SHA:-}" ]]; then
          SINCE=
        fi
        if [[ -z $SINCE ]]; then
          if [[ -z $BEFORE ]]; then
            echo "::error::This event has no earlier commit; set the action's input 'since'."
            exit 4
          elif [[ $BEFORE =~ ^0+$ ]]; then
            # A new branch or tag. The default branch's first push has nothing before it.
            [[ ${GITHUB_REF:-} == "refs/heads/$DEFAULT_BRANCH" ]] || SINCE="origin/$DEFAULT_BRANCH..."
          else
            SINCE=$BEFORE
            if [[ ${GITHUB_EVENT_NAME:-} == pull_request* ]]; then
              # The event's base may be older than the commit that the request was merged into.
              parents=$(git -C "$folder" cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
              if [[ $head == "${GITHUB_SHA:-}" && $parents == *$'\n'* ]]; then
                SINCE=${parents%%$'\n'*}
              else
                SINCE=$BEFORE...
              fi
            fi
            # A shallow clone lacks it, and so does any clone after a forced push.
            git -C "$folder" cat-file -e "${SINCE%...}" 2> /dev/null ||
              git -C "$folder" fetch --quiet --no-tags origin "${SINCE%...}"
          fi
        fi
        read -r -d "" -a options <<< "$OPTIONS" || true
        treebank-qa gate --treebank="$TREEBANK" ${SINCE:+"--treebank-since=$SINCE"} \
          --treebank-out="$RUNNER_TEMP/treebank-qa-reports" "${options[@]}"
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/treebank-qa-reports
