# Drops a graph, if there is one.
DROP SILENT GRAPH <urn:kg2tax:lock:example> # param graph
