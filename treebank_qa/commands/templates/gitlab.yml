# Add to .gitlab-ci.yml, and set the CI variable TREEBANK_QA_URL to treebank-qa's git URL.
treebank-qa:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    TREEBANK: "TREEBANK_PATH"
  before_script:
    - pip install "treebank-qa @ git+$TREEBANK_QA_URL"
  script:
    - since="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - treebank-qa gate --treebank="$TREEBANK" --treebank-since="$since" --treebank-out=reports
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml
