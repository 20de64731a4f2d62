"""The search for sentences, and the ensemble's contest."""
