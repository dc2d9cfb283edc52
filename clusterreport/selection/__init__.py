"""From the evidence on the candidates to a recommendation."""
