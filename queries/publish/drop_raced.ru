# As drop.ru, for a store that runs updates side by side. When a write races with a DROP, Oxigraph
# keeps its triples and forgets their graph, and every later DROP would pass over them.
CREATE SILENT GRAPH <urn:kg2tax:lock:example> ; # param graph
DROP SILENT GRAPH <urn:kg2tax:lock:example> # param graph
