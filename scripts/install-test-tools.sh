#!/usr/bin/env bash
# Installs the other programs that some tests talk to or compare with; without them, those tests are
# skipped. Debian starts Orthanc and munge as services once they are installed, so test.sh does not
# do this unasked. The tests need no service: they start their own servers.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh scripts/test-packages/*.txt
python3 -m venv build/venv
build/venv/bin/pip install --quiet --no-compile --requirement .ci/requirements.txt
