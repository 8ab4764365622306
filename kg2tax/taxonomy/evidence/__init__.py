"""What speaks for or against a candidate axiom. Each module measures one kind of evidence."""
