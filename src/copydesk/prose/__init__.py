"""Plain functions on text: words, sentences, quotes, statements and escaping."""
