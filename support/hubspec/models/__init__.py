"""Language models: how to speak to one, and a stand-in that plays one.

    http, streams, completion     one HTTP exchange, its stream formats, and what a model said
    connections, lean_httpx       the httpx clients beneath that, and httpx without its command line
    openai_wire, ollama_wire      reading the two chat protocols
    standin                       a server that a target can use as its model
    scripts, cassettes            where the stand-in's answers come from, if not from a real model
    faults, checking              what the stand-in can get wrong on purpose, and its settings' check

Import the module that you need: this package imports nothing, to keep start-up short.
"""
