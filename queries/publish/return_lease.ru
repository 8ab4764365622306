# Withdraws a run's lease, and leaves its lock.
PREFIX kg2tax: <urn:kg2tax:vocabulary#>
DELETE WHERE {
  GRAPH <urn:kg2tax:lock:example> { ?lock kg2tax:claimsSeconds ?seconds } # param lock
}
