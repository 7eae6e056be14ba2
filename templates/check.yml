# The GitLab component. docs/ci.md says how to include it.
spec:
  component: [sha]
  inputs:
    project:
      description: The path of benchcli's project on this server, as in the component's address
      regex: ^[\w][\w./-]*$
    arguments:
      description: Targets and options for `benchcli check`, quoted as for a shell
      default: ""
    working-directory:
      description: The folder that has benchcli.ini
      default: .
    name:
      description: Names the jobs, the comment and the cache
      default: benchcli
      regex: ^[\w-]+$
    image:
      description: An image of Debian or Ubuntu that can build and run the benchmarks
      default: debian:12
    setup:
      description: Commands that install what the image lacks
      type: array
      default: ["true"]
    stage:
      default: test
---
.$[[ inputs.name ]]-scripts:
  stage: $[[ inputs.stage ]]
  variables:
    BENCHCLI_NAME: $[[ inputs.name ]]
  # A component brings no files but this one, so the job fetches the same commit.
  before_script:
    - |
      command -v git >/dev/null ||
        { apt-get -q update && apt-get -qq install --no-install-recommends git ca-certificates; } >/dev/null
      BENCHCLI_SOURCE=$(mktemp -d)
      git init -q "$BENCHCLI_SOURCE"
      git -C "$BENCHCLI_SOURCE" -c credential.helper= \
        -c credential.helper='!printf "username=gitlab-ci-token\npassword=%s\n" "$CI_JOB_TOKEN"; :' \
        fetch -q --depth 1 "$CI_SERVER_URL/$[[ inputs.project ]].git" "$[[ component.sha ]]"
      git -C "$BENCHCLI_SOURCE" checkout -q FETCH_HEAD

$[[ inputs.name ]]:
  extends: .$[[ inputs.name ]]-scripts
  image: $[[ inputs.image ]]
  # The default branch gives the code quality report that GitLab compares a merge request's with.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
    BENCHCLI_PROJECT: $[[ inputs.project ]]
    BENCHCLI_FOLDER: $[[ inputs.working-directory ]]
    BENCHCLI_ARGUMENTS:
      value: $[[ inputs.arguments ]]
      expand: false
  script:
    - unset BENCHCLI_TOKEN
    - cd "$BENCHCLI_FOLDER"
    - $[[ inputs.setup ]]
    - '"$BENCHCLI_SOURCE/scripts/ci/gitlab" check'
  cache:
    key: $[[ inputs.name ]]
    paths: [.benchcli-cache/]
    when: always
  artifacts:
    when: always
    paths:
      - $[[ inputs.name ]]-reports/
    reports:
      codequality: $[[ inputs.name ]]-reports/code-quality.json
      junit: $[[ inputs.name ]]-reports/benchcli.xml

# This job runs no code of the merge request. A token that is scoped to its environment reaches no other.
$[[ inputs.name ]]-comment:
  extends: .$[[ inputs.name ]]-scripts
  image: debian:12
  needs: ["$[[ inputs.name ]]"]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  environment:
    name: benchcli
    action: access
  variables:
    GIT_STRATEGY: none
  cache: []
  script:
    - '"$BENCHCLI_SOURCE/scripts/ci/gitlab" comment'
