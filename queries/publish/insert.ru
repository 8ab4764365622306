# Adds triples to a graph, where the store has no Graph Store Protocol.
INSERT DATA {
  GRAPH <urn:kg2tax:staging:example> { # param graph
    <urn:example:Cat> a <urn:example:Species> . # param triples
  }
}
