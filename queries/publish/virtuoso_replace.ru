# As replace.ru, after virtuoso_find_stale.ru. The failing DROP of a revoked lock ends the request,
# and a second run waits for the row lock of the graph that all runs share.
# COPY would be shorter. But when Virtuoso replays its log after a restart, it loses each triple
# that one transaction has deleted and inserted again.
DROP SILENT GRAPH <urn:kg2tax:lock:shared> ; # param shared
CREATE GRAPH <urn:kg2tax:lock:shared> ; # param shared
DROP GRAPH <urn:kg2tax:lock:example> ; # param lock
DELETE { GRAPH <urn:example:taxonomy> { ?s ?p ?o } } # param target
WHERE { GRAPH <urn:kg2tax:staging:stale> { ?s ?p ?o } } ; # param stale
INSERT { GRAPH <urn:example:taxonomy> { ?s ?p ?o } } # param target
WHERE { GRAPH <urn:kg2tax:staging:example> { ?s ?p ?o } } ; # param staging
DROP GRAPH <urn:kg2tax:lock:shared> # param shared
