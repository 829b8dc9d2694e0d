# Copy into .gitlab-ci.yml, and set the variable TURNDRILL_GIT_URL to your copy of turndrill.
turndrill-build:
  stage: build
  image: golang:1.26
  script:
    - git clone --depth 1 "$TURNDRILL_GIT_URL" /tmp/turndrill
    - CGO_ENABLED=0 go build -C /tmp/turndrill -o "$CI_PROJECT_DIR/turndrill-bin/" ./cmd/turndrill
  artifacts:
    paths: [turndrill-bin]

turndrill:
  stage: test
  image: node:22
  needs: [turndrill-build]
  script:
    - npm ci
    - turndrill-bin/turndrill certify --baseline turndrill.baseline --require core --out turndrill-out -- node adapter.mjs
  artifacts:
    when: always
    paths: [turndrill-out]
    reports:
      junit: turndrill-out/junit.xml
