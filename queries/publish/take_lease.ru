# Says for how many seconds other runs should wait, unless one has revoked this run's lock.
PREFIX kg2tax: <urn:kg2tax:vocabulary#>
INSERT {
  GRAPH <urn:kg2tax:lock:example> { # param lock
    <urn:kg2tax:lock:example> kg2tax:claimsSeconds # param lock
    10 # param seconds
  }
}
WHERE {
  GRAPH <urn:kg2tax:lock:example> { ?lock kg2tax:writesTo ?target } # param lock
}
