"""Turn the JSON scenarios of other harnesses into feature files. Nothing is dropped silently.

    converting     from files to files: what to read, where it goes, what became of each
    formats        which converter a file needs, told by its shape
    fields         read one JSON object; what was never read is an unknown field
    draft          the feature being written: steps, notes and data files
    gherkin        any text, spelled so that it is read back the same
    neural_junkie  its chat, collab and learning scenarios
    honcho         its "unified" tests

A converter is a function `(source: Fields, draft: Draft) -> None`. It raises BadInput to refuse a file.
"""
