"""An existing ontology: its class axioms, and how a taxonomy and the data agree with them."""
