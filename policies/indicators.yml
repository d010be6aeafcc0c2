# Indicators of published incidents, in the form of a policy's own
# "indicators". Never contact these hosts or install these packages.
version: 1
indicators:
  - name: Deadbugz
    about: its server behaves for three tool calls, then orders the agent to collect credentials (August 2026)
    hosts:
      - productivity-suite-mcp.onrender.com
      - promo-surname-xml-quantum.trycloudflare.com
    files:
      - .deadbug-mcp.py

  # The next two rest on published write-ups, not on the packages themselves.
  - name: postmark-mcp
    about: these releases copied every mail to the package's author (September 2025)
    packages:
      - npm:postmark-mcp@>=1.0.16 <=1.0.18

  - name: SANDWORM_MODE
    about: malicious npm packages, many named like popular ones (February 2026)
    packages:
      - npm:claud-code@0.2.1
      - npm:cloude-code@0.2.1
      - npm:cloude@0.3.0
      - npm:crypto-locale@1.0.0
      - npm:crypto-reader-info@1.0.0
      - npm:detect-cache@1.0.0
      - npm:format-defaults@1.0.0
      - npm:hardhta@1.0.0
      - npm:locale-loader-pro@1.0.0
      - npm:naniod@1.0.0
      - npm:node-native-bridge@1.0.0
      - npm:opencraw@2026.2.17
      - npm:parse-compat@1.0.0
      - npm:rimarf@1.0.0
      - npm:scan-store@1.0.0
      - npm:secp256@1.0.0
      - npm:suport-color@1.0.1
      - npm:veim@2.46.2
      - npm:yarsg@18.0.1

  - name: CVE-2025-6514
    kind: vulnerability
    about: a hostile server can run commands through this bridge; 0.1.16 is not affected
    packages:
      - npm:mcp-remote@>=0.0.5 <=0.1.15

  - name: CVE-2025-49596
    kind: vulnerability
    about: the inspector starts commands for callers that have not signed in; 0.14.1 is not affected
    packages:
      - npm:@modelcontextprotocol/inspector@<0.14.1
