"""Find passages in the wiki.

- hybrid, vectors: by words and by meaning
- hits: the best pages within a budget
- across_wikis: in several wikis at once
- context: the pages that bear on a prompt
- ground: the quotes for or against a statement
"""
