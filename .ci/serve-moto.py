"""Serves moto on a free loopback port, and prints its URL."""
import logging
import sys
from unittest.mock import MagicMock

# Only moto's import of REST APIs needs this package, which conda-forge cannot install on aarch64.
for name in ("", ".validation", ".validation.exceptions"):
    sys.modules[f"openapi_spec_validator{name}"] = MagicMock()

from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)
# One request at a time, since concurrent transactions corrupt moto's tables.
server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app), threaded=False)
print(f"http://127.0.0.1:{server.port}", flush=True)
sys.stdout = sys.stderr
server.serve_forever()
