"""The stages that every taxonomy command runs, from a source to clusters."""
