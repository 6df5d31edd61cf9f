"""From measured corpora to stored observations, and from the documents to a policy."""
