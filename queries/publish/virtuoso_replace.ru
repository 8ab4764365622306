# As replace.ru, which Virtuoso would stop at 10,000 triples. The failing DROP of a revoked lock
# ends the request, and a second run waits for the row lock of the graph that all runs share.
DROP SILENT GRAPH <urn:kg2tax:lock:shared> ; # param shared
CREATE GRAPH <urn:kg2tax:lock:shared> ; # param shared
DROP GRAPH <urn:kg2tax:lock:example> ; # param lock
COPY <urn:kg2tax:staging:example> TO <urn:example:taxonomy> ; # param staging target
DROP GRAPH <urn:kg2tax:lock:shared> # param shared
