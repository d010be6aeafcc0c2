# mcplatch's policy. Pull requests are judged by the base branch's copy.
version: 1
preset: default # blocks from "high" up; "strict" blocks from "medium", "audit" never
