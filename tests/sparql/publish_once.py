"""Publishes a sample result, in a process to be killed: URL NAME MEMBERS [USER PASSWORD]."""

import sys

from kg2tax.sources.endpoint import Endpoint
from tests.sparql.samples import TARGET, document

if __name__ == "__main__":
    url, name, members, *login = sys.argv[1:]
    endpoint = Endpoint(url, **dict(zip(("user", "password"), login, strict=False)))
    endpoint.publish(document(name, int(members)), TARGET)
