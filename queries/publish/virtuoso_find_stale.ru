# Collects the target's triples that the new result lacks. With FILTER NOT EXISTS in place of these
# two steps, Virtuoso 7.2.16 would stop at 10,000 triples.
INSERT { GRAPH <urn:kg2tax:staging:stale> { ?s ?p ?o } } # param stale
WHERE { GRAPH <urn:example:taxonomy> { ?s ?p ?o } } ; # param target
DELETE { GRAPH <urn:kg2tax:staging:stale> { ?s ?p ?o } } # param stale
WHERE { GRAPH <urn:kg2tax:staging:example> { ?s ?p ?o } } # param staging
