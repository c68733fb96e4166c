"""Read a project of AI-Parrot's wikitoolkit: `config`, then `store`. Nothing there is changed."""
