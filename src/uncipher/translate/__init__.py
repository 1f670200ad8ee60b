"""Translation learned from two unrelated texts: the corpora, the methods, and the translator that they make."""
