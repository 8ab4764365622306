# As insert.ru. Virtuoso allows blank nodes in a template only.
INSERT {
  GRAPH <urn:kg2tax:staging:example> { # param graph
    _:cat a <urn:example:Species> . # param triples
  }
}
WHERE { }
