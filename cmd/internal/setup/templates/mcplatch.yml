# mcplatch's policy. Pull requests are judged by the base branch's copy.
version: 1
preset: default # blocks from "high" up; "strict" blocks from "medium", "audit" never
packages:
  enabled: true # ask registries and the advisory service about the packages that servers run
