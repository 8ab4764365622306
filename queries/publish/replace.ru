# Makes the target equal to the staging graph and gives up the lock, in one transaction. Nothing
# happens without the lock. Only the differences are written, which makes a rerun cheap.
PREFIX kg2tax: <urn:kg2tax:vocabulary#>
DELETE { GRAPH <urn:example:taxonomy> { ?s0 ?p0 ?o0 } } # param target
INSERT { GRAPH <urn:example:taxonomy> { ?s1 ?p1 ?o1 } } # param target
WHERE {
  GRAPH <urn:kg2tax:lock:example> { ?lock kg2tax:writesTo ?target } # param lock
  {
    GRAPH <urn:example:taxonomy> { ?s0 ?p0 ?o0 } # param target
    FILTER NOT EXISTS { GRAPH <urn:kg2tax:staging:example> { ?s0 ?p0 ?o0 } } # param staging
  }
  UNION
  {
    GRAPH <urn:kg2tax:staging:example> { ?s1 ?p1 ?o1 } # param staging
    FILTER NOT EXISTS { GRAPH <urn:example:taxonomy> { ?s1 ?p1 ?o1 } } # param target
  }
} ;
DROP SILENT GRAPH <urn:kg2tax:lock:example> # param unlock
