"""The studio: a local page on which to write, check and run scenarios, for people who use no terminal.

server        `serve`: the socket, the routes, and the pages of finished runs
guard         who may ask: the host, the origin and the token
actions       everything that the page can ask for
features      the only files that it reads and writes
wastebasket   the actions that delete a text, and put it back
child         a process that holds the project's own steps, and answers questions
adviser       `check` and `phrases`, in such a child
completions   phrases as text to type, with blanks to fill in
connect       the actions that make a profile of a pasted address or command
talk          the actions that write a scenario by talking to the bot
results       the actions about runs: start one, try its checks again, open or compare earlier ones
runs          a real `behave`, followed through its event log, or an earlier run
misses        a real `hubspec mutate` on the conversations of a run
views         those events, as the page shows them
page/         the page: plain JavaScript modules, with no build step
editor/       the recipe for page/vendor/, the CodeMirror bundle
"""
