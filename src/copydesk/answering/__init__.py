"""From a question's best passages to a cited answer.

- ranking: which passages answer, if any do
- excerpts: what of them is current, and what must be shown beside them
- fitting: the best excerpts within a number of words
- writing: sentences by a chat model, checked
- citing: the text with its numbered citations
"""
