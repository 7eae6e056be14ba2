# Add to .gitlab-ci.yml, and set the variable BENCHCLI_URL to the git address of benchcli. With a
# variable COMMENT_TOKEN, an access token with the scope api, the verdict also becomes a comment.
benchmarks:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - apt-get update && apt-get install -y git curl
    - git clone --depth 1 "$BENCHCLI_URL" /tmp/benchcli && /tmp/benchcli/scripts/install
  script:
    - benchcli check "$CI_MERGE_REQUEST_DIFF_BASE_SHA" -j auto --flames flames --format markdown >/tmp/verdict.md
  after_script:
    - cp /tmp/verdict.md verdict.md && cat verdict.md
    - |
      if [ -n "$COMMENT_TOKEN" ] && [ -s verdict.md ]; then
        curl --fail --silent --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@verdict.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    paths: [verdict.md, flames/]
