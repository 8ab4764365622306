# Gives a run its lock, without which it cannot publish.
# Virtuoso can drop only a graph that was created by name.
PREFIX kg2tax: <urn:kg2tax:vocabulary#>
CREATE SILENT GRAPH <urn:kg2tax:lock:example> ; # param lock
INSERT DATA {
  GRAPH <urn:kg2tax:lock:example> { # param lock
    <urn:kg2tax:lock:example> kg2tax:writesTo <urn:example:taxonomy> # param lock target
  }
}
