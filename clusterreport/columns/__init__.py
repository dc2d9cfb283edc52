"""What each column holds, and which role it has."""
